#include "discover/discovery.hpp"

#include "discover/cable_tracer.hpp"
#include "discover/device_reader.hpp"
#include "discover/silent_switches.hpp"

namespace weft {
namespace {

/// Faults that arrive together are handled together, but a stream of traps must not put the repair off for ever.
constexpr unsigned kRoundsOpenToNews = 3;

struct Discovery {
    Discovery(Fabric& fabric, SweepContext context, bool is_master)
        : walk(fabric, std::move(context)),
          devices(walk, cables, silent_switches, is_master),
          cables(walk, devices, silent_switches),
          silent_switches(walk, cables) {}

    Task end_round() {
        co_await walk.batch().done();
        const std::map<NodeId, Depth> inspected = walk.end_round();
        cables.end_round();
        if (walk.seen().delta.changes_devices() && walk.has_stale_routes()) walk.renew_routes();
        silent_switches.judge(inspected);
    }

    Walk walk;
    DeviceReader devices;
    CableTracer cables;
    SilentSwitches silent_switches;
};

}  // namespace

TaskFor<Observation> discover(Fabric& fabric, SweepContext context, Guid local_port, bool is_master, Scope& scope) {
    Discovery discovery(fabric, context, is_master);
    Walk& walk = discovery.walk;
    Observation& seen = walk.seen();
    // A first look reads everything anyway, and its links are no news.
    if (seen.delta.is_first_look) {
        scope = {};
        context.quarantine.release_all(DeviceFault::silent);
        context.quarantine.release_all(DeviceFault::loses_smps);
        discovery.devices.read_local_node(local_port);
    } else {
        if (context.quarantine.has_new_costs()) walk.renew_routes();
        discovery.devices.read_local_port();
    }
    co_await discovery.end_round();
    for (unsigned round = 0; seen.has_link; ++round) {
        if (round < kRoundsOpenToNews) walk.take(scope);
        const std::map<NodeId, Depth> nodes = walk.start_round();
        if (nodes.empty()) break;
        for (const auto& [node, depth] : nodes) discovery.devices.inspect(node, depth);
        co_await discovery.end_round();
    }
    // A link that has bounced during a first look must not pass for lost.
    if (seen.delta.is_first_look)
        seen.delta.cables.clear();
    else
        discovery.cables.note_new_links();
    // Our own link may have gone since we read its port. We must not take what is left for the subnet.
    if (seen.has_link && fabric.local.number != 0 && !fabric[fabric.local].peer) seen.has_link = false;
    if (seen.has_link) {
        walk.remove_unreachable_nodes();
    } else {
        fabric = {};
        scope = {};
    }
    co_return std::move(seen);
}

}  // namespace weft
