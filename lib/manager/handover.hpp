#pragma once

#include "manager/order.hpp"
#include "manager/role.hpp"

namespace weft {

/// A planned handover. It waits until our own work is done and the heir has our state, and then passes the subnet on.
class Handover {
public:
    /// `is_at_rest` says that no sweep or order is running.
    Handover(const Services& services, std::function<bool()> is_at_rest)
        : services_(services), is_at_rest_(std::move(is_at_rest)) {}

    void start(HandoverRequest request);
    bool idle() const { return !task_.running(); }

private:
    Task run(HandoverRequest request);
    /// These return why there is no handover, or nothing.
    TaskFor<std::string> await_heir(Guid heir, Duration limit);
    TaskFor<std::string> pass_on(Guid heir, bool is_leaving);
    std::string name_of(Guid manager) const;

    const Services& services_;
    std::function<bool()> is_at_rest_;
    Task task_;
};

}  // namespace weft
