// Another program on the port under test, which uses libibumad directly.
#pragma once

#include "transport/transport.hpp"

namespace weft::conformance {

/// WEFT_TEST_DEVICE names the device, so that the suite never picks a real one by itself.
LocalPort port_under_test();
/// A file of that port in sysfs.
std::string port_attribute(const std::string& name);
Lid own_lid();
/// That port's own QP1, with a GRH.
Address own_address();

class Peer {
public:
    Peer();
    Peer(const Peer&) = delete;
    Peer& operator=(const Peer&) = delete;
    ~Peer();

    int descriptor() const { return descriptor_; }
    // Each of these returns 0 or an errno.
    /// Later sends use this agent.
    int register_agent(unsigned mad_class, unsigned version, bool rmpp, std::initializer_list<Method> methods = {});
    int send(const Address& to, ByteView mad, Patience patience) const;
    int send(ByteView mad, Patience patience) const { return send(own_address(), mad, patience); }
    /// One read, with room for `length` bytes. It leaves in `length` what libibumad does.
    int read(int& length, Message& message, std::chrono::milliseconds wait) const;

    /// A message of any length, or nothing within `wait`.
    std::optional<Message> receive(std::chrono::milliseconds wait) const;

private:
    int descriptor_;
    int agent_ = -1;
};

}  // namespace weft::conformance
