#pragma once

#include "manager/virtual_hosts.hpp"

namespace weft {

/// One reading of a port beside the sweeps. On the way it switches virtualization on or off, as the settings and the
/// port's record say, and clears VPortStateChange.
class VirtualExamination {
public:
    /// `earlier` may be null.
    VirtualExamination(const SweepContext& context, VirtualHosts& hosts, VirtualHost& host,
                       std::shared_ptr<const Virtualization> earlier);

    /// Null after a failure, which `hosts` has been told of.
    TaskFor<std::shared_ptr<const Virtualization>> run(VirtualScope scope);

private:
    using Change = VirtualTrial::Change;

    bool should_be_enabled() const;
    TaskFor<bool> set_switch(bool is_enabled);
    TaskFor<bool> clear_flag();
    Task back_out(bool may_set);

    const SweepContext& context_;
    VirtualHosts& hosts_;
    VirtualHost& host_;
    bool has_running_ports_;
    /// Index 0 was in Init when we last knew, and the physical port may carry nothing until that ends.
    bool is_held_up_;
    PortLine line_;
    VirtualReader reader_;
    VirtualWriter writer_;
};

}  // namespace weft
