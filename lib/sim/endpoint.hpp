// The kernel's MAD layer, as one program on one port sees it: TIDs, retries, matching, and tables.
#pragma once

#include <bitset>
#include <deque>
#include <tuple>

#include "sim/packet.hpp"
#include "sim/world.hpp"

namespace weft::sim {

/// The requests that a program wants to be given.
struct Claim {
    MadClass mad_class;
    std::uint8_t version;
    std::bitset<128> methods;

    static Claim of(MadClass mad_class, std::initializer_list<Method> methods);
    bool covers(const Mad& mad) const;
    bool overlaps(const Claim& other) const;
};

class Endpoint {
public:
    using Deliver = std::function<void(const Message&)>;

    Endpoint(Network& network, PortRef port, std::uint32_t qp, Function function = {});
    Endpoint(const Endpoint&) = delete;
    Endpoint& operator=(const Endpoint&) = delete;
    ~Endpoint();

    /// Adds to this program's claims. False, and nothing changes, if one is taken on this port and QP.
    bool claim(std::initializer_list<Claim> claims, Deliver on_request);
    /// Sets IsSM for as long as this object lives. False if another program has.
    bool hold_is_sm();
    /// `on_loss` is called if the node loses power, which ends claims and transactions. It may destroy this object.
    void watch_device(Action on_loss) { on_loss_ = std::move(on_loss); }
    void power_lost(NodeId node);

    /// `on_answer` gets the response or the timeout notice. It may destroy this object.
    std::error_code send(const Address& to, ByteView bytes, Patience patience, Deliver on_answer);

    bool listens_for(PortRef port, const Packet& packet) const;
    bool awaits(const Packet& response) const;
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
    /// The kernel's flow control for one class of SMPs.
    struct Window {
        std::size_t under_way = 0;
        std::deque<Key> held_back;
    };

    static Key key_of(const Packet& packet);
    bool is_manager() const { return world_.hardware(port_).manager == this; }
    void resign();
    void show_is_sm(bool is_sm);
    std::optional<Packet> wrap(const Address& to, ByteView bytes) const;
    bool is_live(const Key& key) const;
    /// Null for what is not subject to flow control.
    Window* window_of(const Mad& mad);
    void fill(Window& window);
    void attempt(const Key& key);
    void expire(const Key& key);
    Transaction finish(const Key& key);
    void deliver(const Deliver& receiver, const Message& message);

    World& world_;
    PortRef port_;
    std::uint32_t qp_;
    Function function_;
    std::uint32_t agent_;
    std::vector<Claim> claims_;
    Deliver on_request_;
    Action on_loss_;
    std::map<Key, Transaction> transactions_;
    std::map<MadClass, Window> windows_;
    /// The kernel's entry briefly outlives the delivery of its answer.
    Key last_answered_{};
    Time lingers_until_{};
};

}  // namespace weft::sim
