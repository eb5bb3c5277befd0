// The core's only view of the fabric: one local port, with the semantics of the kernel's umad interface.
#pragma once

#include <string>
#include <system_error>

#include "base/scheduler.hpp"
#include "mad/mad.hpp"

namespace weft {

struct GlobalRoute {
    std::array<std::uint8_t, 16> gid{};
    std::uint32_t flow_label = 0;
    std::uint8_t gid_index = 0;
    std::uint8_t hop_limit = 0;
    std::uint8_t traffic_class = 0;
    bool operator==(const GlobalRoute&) const = default;
};

/// A reply goes to the address that its request came from, with every field kept.
struct Address {
    Lid lid = kPermissiveLid;
    std::uint32_t qp = 0;
    std::uint8_t sl = 0;
    /// The low bits of our own LID.
    std::uint8_t path_bits = 0;
    std::uint16_t pkey_index = 0;
    std::optional<GlobalRoute> global;
    bool operator==(const Address&) const = default;
};

struct Message {
    Address from;
    /// Of any length, and not to be trusted.
    Bytes mad;
    /// This is something we sent that got no answer. Only its common header is there.
    bool timed_out = false;
};

/// A timeout above zero says that an answer is expected. Responses go out with none.
struct Patience {
    std::chrono::milliseconds timeout{0};
    unsigned retries = 0;
};

struct LocalPort {
    std::string device;
    std::uint8_t number = 0;
    Guid guid = 0;
};

struct Receiver {
    /// Called on the loop.
    std::function<void(const Message&)> smp;
    /// Gets all that is no SMP. Called on any one thread, so that a busy loop delays no answer.
    std::function<void(const Message&)> administration;
    /// Called on the loop when the device has gone. The transport must be closed and opened again.
    std::function<void(const std::string& cause)> lost;
    /// The program claims no requests, does not set IsSM, and can run beside a manager on the same port.
    bool only_watches = false;
};

class Transport {
public:
    virtual ~Transport() = default;
    virtual LocalPort local_port() const = 0;
    /// Registers for SMPs and SA requests, and sets IsSM. Throws an Error that names device, port and cause.
    virtual void open(Receiver receiver) = 0;
    virtual void close() = 0;
    /// Never waits for the wire. The top half of a request's TID is overwritten. A table is one message of any
    /// length with the RMPP Active flag. Some failures are never reported: keep a deadline of your own.
    virtual std::error_code send(const Address& to, ByteView mad, Patience patience) = 0;
};

}  // namespace weft
