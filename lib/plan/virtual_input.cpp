#include "plan/virtual_input.hpp"

#include "model/routes.hpp"
#include "plan/blind_ports.hpp"
#include "plan/takeover.hpp"
#include "plan/virtual_plan.hpp"

namespace weft {
namespace {

/// Reads each switch's LFT once, however many of its hosts are asked about.
class RoutedLids {
public:
    explicit RoutedLids(const Fabric& fabric) : fabric_(fabric) {}

    std::vector<Lid> beside_own(PortRef host) {
        const Port& port = fabric_[host];
        std::vector<std::vector<Lid>>& by_exit = by_switch_[port.peer.node];
        if (by_exit.empty()) {
            by_exit.resize(fabric_[port.peer.node].ports.size());
            const routing::Forwarding lft = forwarding_of(fabric_[port.peer.node]);
            for (std::size_t lid = 1; lid < std::min<std::size_t>(lft.lid_limit(), kMaxUnicastLid + 1); ++lid)
                if (lft.port(lid) < by_exit.size()) by_exit[lft.port(lid)].push_back(lid);
        }
        std::vector<Lid> lids = by_exit[port.peer.number];
        std::erase_if(lids, [&](Lid lid) { return lid >= port.lid() && lid < port.lid() + port.lid_count(); });
        return lids;
    }

private:
    const Fabric& fabric_;
    std::map<NodeId, std::vector<std::vector<Lid>>> by_switch_;
};

bool is_running_port(const VirtualPort& port) { return port.state == PortState::active; }

void add_carriers(const Fabric& fabric, const PlanInput& input, VirtualInput& result) {
    RoutedLids routed(fabric);
    for (const PortRef port : carrier_ports(fabric)) {
        Carrier carrier{fabric.place(port), fabric[port].guid, {}, fabric[port].virtualization};
        if (!input.previous || !carrier.held || std::ranges::any_of(carrier.held->waiting, is_running_port))
            carrier.routed = routed.beside_own(port);
        // Whoever has put them there, something may still be answering to them.
        if (!input.previous) std::ranges::copy(carrier.routed, std::back_inserter(result.lent.withheld));
        if (!input.settings->runs_virtual_ports()) continue;
        if (carrier.held && !carrier.routed.empty())
            for (const VirtualPort& guest : carrier.held->all())
                if (is_running_port(guest) && carrier.is_routed(guest.lid)) result.lent.running.push_back(guest.lid);
        carrier.name = fabric.name(port);
        result.carriers.push_back(std::move(carrier));
    }
}

}  // namespace

VirtualInput virtual_input(const Fabric& fabric, const PlanInput& input) {
    VirtualInput result;
    const bool runs = input.settings->runs_virtual_ports();
    if (input.previous && input.previous->virtual_ports) {
        result.lent.withheld = input.previous->virtual_ports->withheld;
        for (const routing::LidAlias& alias : input.previous->lid_aliases)
            (runs ? result.lent.running : result.lent.withheld).push_back(alias.alias);
    }
    if (runs || !input.previous) add_carriers(fabric, input, result);
    if (result.carriers.empty()) return result;
    result.node_guids.reserve(fabric.nodes.size());
    for (const Node& node : fabric.nodes) {
        result.node_guids.insert(node.guid);
        if (node.is_switch()) result.capacities.insert(node.switch_info[IB_SW_LINEAR_FDB_CAP_F]);
        if (node.likely_lft() && input.held.nodes.contains(node.guid))
            result.frozen_lfts.push_back(visible_part(node, *node.likely_lft()));
    }
    result.unseen = lids_behind(fabric, blind_ports(fabric));
    return result;
}

}  // namespace weft
