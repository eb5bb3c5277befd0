#pragma once

#include <deque>

#include "sim/network.hpp"
#include "transport/transport.hpp"

namespace weft::sim {

class Endpoint;

/// A manager's port on a simulated network, with the kernel's semantics. Destroying it is like killing the process.
/// Every callback comes on the loop, never from inside a call to this class.
class SimTransport final : public Transport {
public:
    /// `port` belongs to an adapter, or is a switch's port 0.
    SimTransport(Network& network, PortRef port);
    SimTransport(const SimTransport&) = delete;
    SimTransport& operator=(const SimTransport&) = delete;
    ~SimTransport() override;

    LocalPort local_port() const override;
    void open(Receiver receiver) override;
    void close() override;
    std::error_code send(const Address& to, ByteView mad, Patience patience) override;

    /// Makes `open` fail with this errno, such as EPROTONOSUPPORT. 0 allows it again.
    void refuse_registration(int error) { refusal_ = error; }
    /// As if the driver were unloaded: `Receiver::lost` is called, and `open` fails until `restore_device`.
    void remove_device();
    void restore_device() { removed_ = false; }
    /// The process stops reading. IsSM stays set and messages queue up until `thaw`.
    void freeze() { frozen_ = true; }
    void thaw();
    /// Hands the receiver bytes that no well-behaved sender could, such as a short MAD.
    void inject(Message message);

private:
    void receive(const Message& message);
    void read_backlog();
    void hand_over(const Message& message) const;
    void lose_device();
    [[noreturn]] void refuse(std::string_view what, int error, std::string_view advice) const;

    Network& network_;
    World& world_;
    PortRef port_;
    std::unique_ptr<Endpoint> endpoint_;
    std::shared_ptr<const Receiver> receiver_;
    std::deque<Message> backlog_;
    Timer reader_;
    Timer loss_notice_;
    int refusal_ = 0;
    bool removed_ = false;
    bool frozen_ = false;
};

}  // namespace weft::sim
