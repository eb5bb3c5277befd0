#include "sim/traffic.hpp"

#include "sim/attributes.hpp"
#include "sim/routes.hpp"

namespace weft::sim {
namespace {

/// For each lane, those whose credits its packets wait for.
using Dependencies = std::map<Lane, std::set<Lane>>;

void add_path(const World& world, PortRef source, Lid lid, unsigned sl, Dependencies& waits_for) {
    std::optional<Lane> previous;
    follow_tables(world, source, lid, {sl, Service::reliable}, [&](const Step& step) {
        const Lane lane{step.out, world.vl(step.out.node, step.in, step.out.number, sl)};
        if (world.fabric[step.out].state() != PortState::active || lane.second == kManagementVl) return false;
        waits_for[lane];
        if (previous) waits_for[*previous].insert(lane);
        previous = lane;
        return true;
    });
}

Dependencies all_to_all(const World& world, const PathSl& sl_of) {
    std::vector<PortRef> adapters = world.fabric.end_ports();
    std::erase_if(adapters, [&](PortRef port) { return world.fabric[port.node].is_switch(); });
    Dependencies waits_for;
    for (const PortRef source : adapters) {
        for (const PortRef destination : adapters) {
            const Port& port = world.fabric[destination];
            for (unsigned lid = port.lid(); source != destination && lid < port.lid() + port.lid_count(); ++lid)
                add_path(world, source, lid, sl_of(source, lid), waits_for);
        }
    }
    return waits_for;
}

/// Adds the receivers of a packet that is about to leave by `out`. False if it comes round to a port on `trail`.
bool flood(const World& world, PortRef out, Lid mlid, std::set<PortRef>& trail, std::vector<PortRef>& receivers) {
    if (world.fabric[out].state() != PortState::active) return true;
    const PortRef entry = out.number == 0 ? out : world.fabric[out].peer;
    if (!world.fabric[entry.node].is_switch()) {
        receivers.push_back(entry);
        return true;
    }
    if (!trail.insert(out).second) return false;
    for (const PortRef next : world.ports_of(entry.node)) {
        if (next == entry || !is_in_group(world, next, mlid)) continue;
        if (next.number == 0)
            receivers.push_back(next);
        else if (!flood(world, next, mlid, trail, receivers))
            return false;
    }
    trail.erase(out);
    return true;
}

}  // namespace

std::set<Lane> stalled_lanes(const World& world, const PathSl& sl_of) {
    const Dependencies waits_for = all_to_all(world, sl_of);
    std::set<Lane> stalled;
    for (const auto& [lane, next] : waits_for) stalled.insert(lane);
    // A lane drains once all that it waits for do.
    const auto is_stalled = [&](const Lane& lane) { return stalled.contains(lane); };
    for (bool drained = true; drained;) {
        drained = false;
        for (const auto& [lane, next] : waits_for)
            if (std::ranges::none_of(next, is_stalled) && stalled.erase(lane)) drained = true;
    }
    return stalled;
}

bool is_in_group(const World& world, PortRef port, Lid mlid) {
    const unsigned top = world.fabric[port.node].switch_info[IB_SW_MCAST_FDB_TOP_F];
    if (mlid < kFirstMulticastLid || (top != 0 && mlid > top)) return false;
    const unsigned index = mlid - kFirstMulticastLid;
    const auto& mft = world.devices[port.node].mft;
    const auto block = mft.find(port.number / kPortsPerMask << kMftPositionShift | index / kMlidsPerBlock);
    const BitField mask{index % kMlidsPerBlock * kPortsPerMask, kPortsPerMask};
    return block != mft.end() && mask.read(block->second.bytes) >> port.number % kPortsPerMask & 1;
}

std::set<Lid> mlids_in_use(const World& world) {
    std::set<Lid> mlids;
    for (const Device& device : world.devices) {
        for (const auto& [modifier, piece] : device.mft) {
            const unsigned first = kFirstMulticastLid + modifier % (1U << kMftPositionShift) * kMlidsPerBlock;
            for (std::size_t byte = 0; byte < piece.bytes.size(); ++byte)
                if (piece.bytes.at(byte) != 0) mlids.insert(first + byte * 8 / kPortsPerMask);
        }
    }
    return mlids;
}

std::optional<std::vector<PortRef>> multicast_receivers(const World& world, PortRef source, Lid mlid) {
    std::set<PortRef> trail;
    std::vector<PortRef> receivers;
    if (!flood(world, source, mlid, trail, receivers)) return std::nullopt;
    std::ranges::sort(receivers);
    return receivers;
}

}  // namespace weft::sim
