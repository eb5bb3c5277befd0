// The kernel's MAD layer, as one program on one port sees it: TIDs, retries, matching, and tables.
#pragma once

#include <tuple>

#include "sim/packet.hpp"
#include "sim/world.hpp"

namespace weft::sim {

class Endpoint {
public:
    using Deliver = std::function<void(const Message&)>;

    Endpoint(World& world, PortRef port, std::uint32_t qp);
    Endpoint(const Endpoint&) = delete;
    Endpoint& operator=(const Endpoint&) = delete;
    ~Endpoint();

    /// Claims a manager's classes and methods, and sets IsSM. The port must have no manager yet.
    void manage(Deliver on_request, Action on_loss);
    /// Gives up the claim, because the device has gone.
    void lose_device();

    /// `on_answer` gets the response or the timeout notice. It may destroy this object.
    std::error_code send(const Address& to, ByteView bytes, Patience patience, Deliver on_answer);

    bool listens_for(PortRef port, const Packet& packet) const;
    void receive(const Address& from, const Packet& packet);
    /// The receiver has all of this table.
    void acknowledged(const Packet& table);

private:
    /// TID, class, and for a response its destination.
    using Key = std::tuple<std::uint64_t, MadClass, std::optional<Lid>>;
    struct Transaction {
        Packet packet;
        Address to;
        Patience patience;
        Deliver on_answer;
        /// Otherwise it is a table, and ends with its acknowledgement.
        bool expects_answer = true;
        /// An SMP to our own port has none.
        std::optional<TimerId> timer;
    };

    static Key key_of(const Packet& packet);
    bool is_manager() const { return static_cast<bool>(on_request_); }
    void resign();
    void show_is_sm(bool is_sm);
    std::optional<Packet> wrap(const Address& to, ByteView bytes) const;
    bool is_live(const Key& key) const;
    void attempt(const Key& key);
    void expire(const Key& key);
    Transaction finish(const Key& key);
    void deliver(const Deliver& receiver, const Message& message);

    World& world_;
    PortRef port_;
    std::uint32_t qp_;
    std::uint32_t agent_;
    Deliver on_request_;
    Action on_loss_;
    std::map<Key, Transaction> transactions_;
    /// The kernel's entry briefly outlives the delivery of its answer.
    Key last_answered_{};
    Time lingers_until_{};
};

}  // namespace weft::sim
