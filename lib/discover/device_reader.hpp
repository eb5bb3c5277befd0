#pragma once

#include "discover/walk.hpp"

namespace weft {

class CableTracer;
class SilentSwitches;

/// The part of discovery that reads what a device says about itself.
class DeviceReader {
public:
    DeviceReader(Walk& walk, CableTracer& cables, SilentSwitches& silent_switches, bool is_master)
        : walk_(walk),
          fabric_(walk.fabric()),
          context_(walk.context()),
          cables_(cables),
          silent_switches_(silent_switches),
          is_master_(is_master) {}

    /// Each attempt uses the next M_Key.
    void read_local_node(Guid local_port, std::size_t attempt = 0);
    void read_local_port();
    void inspect(NodeId node, Depth depth);
    void read_description(PortRef port);
    void read_end_port(PortRef port, const Action& then);
    /// Calls `on_answer` unless the device is silent or refuses, or the model has lost it meanwhile.
    void ask(PortRef port, SmpAttribute attribute, std::uint32_t modifier,
             std::function<void(const Attribute&)> on_answer);
    void store_port_info(PortRef ref, Attribute info);

private:
    void inspect_switch(NodeId node, Depth depth);
    void acknowledge_change(NodeId node, Depth depth);
    void read_switch_ports(NodeId node, Depth depth);
    void read_vendor_speed(PortRef port);
    void count_as_down(PortRef port, const std::string& problem);
    void notice_other_writer(PortRef ref, const Attribute& info);
    bool learn_key(PortRef ref, const Attribute& info, std::uint64_t sent_key);

    Walk& walk_;
    Fabric& fabric_;
    const SweepContext& context_;
    CableTracer& cables_;
    SilentSwitches& silent_switches_;
    bool is_master_;
    std::map<PortRef, std::size_t> keys_tried_;
};

}  // namespace weft
