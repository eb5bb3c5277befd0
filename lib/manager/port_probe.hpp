#pragma once

#include "base/task.hpp"
#include "transport/smp_client.hpp"

namespace weft {

/// Reads one of the host's ports, and the device behind it. It claims nothing, so it can run beside any manager, and
/// it has windows of its own, so it never waits for a sweep.
class PortProbe {
public:
    /// Tried in turn, until one is answered.
    using Keys = std::vector<std::uint64_t>;

    /// Opens the transport. Throws an Error with the cause.
    PortProbe(std::shared_ptr<Transport> transport, Scheduler& scheduler);
    PortProbe(const PortProbe&) = delete;
    PortProbe& operator=(const PortProbe&) = delete;

    /// The device has gone, so a new probe is needed.
    bool is_lost() const { return is_lost_; }
    TaskFor<Reply> read_port_info(Keys m_keys);
    /// Its NodeInfo.
    TaskFor<Reply> read_neighbour(Keys m_keys);

private:
    TaskFor<Reply> get(Target target, Keys m_keys, SmpAttribute attribute, std::uint32_t modifier);

    std::shared_ptr<Transport> transport_;
    SmpClient smps_;
    bool is_lost_ = false;
};

}  // namespace weft
