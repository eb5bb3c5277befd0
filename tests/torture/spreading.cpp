#include "tests/torture/spreading.hpp"

namespace weft::torture {
namespace {

constexpr auto kNewKeys = "reload: the keys of adaptive routing";
constexpr auto kOffCheck = "check at rest: a manager without the key has ended adaptive routing";
constexpr auto kSlCheck = "check at rest: the SLs of an entry that spreads";
constexpr auto kUplinkCheck = "check at rest: a leaf spreads over all its uplinks";
constexpr auto kMaskExcuse = "excused at rest: an OOOSLMask whose Set does harm";

}  // namespace

Spreading::Spreading(Site& site, const Orders& orders)
    : site_(site), orders_(orders), dice_(site.feature_dice), network_(site.lab.network) {
    for (const char* kind : {kNewKeys, kOffCheck, kSlCheck, kUplinkCheck, kMaskExcuse}) site.tally.try_emplace(kind);
    site.lab.network.watch([this](const sim::ServedSmp& smp) {
        const bool sets_mask = smp.is_set() && smp.request.smp_attribute() == SmpAttribute::mellanox_port_info;
        if (sets_mask && site_.lab.network.behaviour(smp.entry.node).extended_port_info_retrains)
            harmed_models_.insert(model_of(smp.entry.node));
    });
    if (site.setting.is_adaptive) choose_keys();
}

unsigned Spreading::model_of(NodeId node) const { return network_.fabric()[node].info[IB_NODE_DEVID_F]; }

void Spreading::choose_keys() {
    AdaptiveKeys& keys = site_.configuration.adaptive;
    keys.is_on = dice_.chance(0.8);
    keys.ar_mode = dice_.one_of({3, 3, 3, 1, 0});
    keys.shield_mode = dice_.one_of({3, 3, 0});
    // No Get shows that a switch spreads the SLs that it should not.
    keys.sl_mask = site_.has_contrary_switch ? 0xffff : dice_.one_of({0xffff, 0xffff, 0x00ff, 0x0001});
    keys.transport_mask = dice_.one_of({0xa, 0xf});
    site_.reload();
}

void Spreading::play_one() {
    choose_keys();
    const AdaptiveKeys& keys = site_.configuration.adaptive;
    site_.note(kNewKeys, fmt::format("{}, ar_mode {}, shield_mode {}, SLs {:#x}", keys.is_on ? "on" : "off",
                                     keys.ar_mode, keys.shield_mode, keys.sl_mask));
}

std::string Spreading::verdict(const ManagerHost& master, const Inspection& inspection) {
    if (!site_.setting.is_adaptive) return {};
    // A host that was away when the last trace left the switches is not asked.
    const auto shows_trace = [&](NodeId node) { return network_.adaptive_tables(node).group_top != 0; };
    if (!master.settings.runs_adaptive_routing())
        return leftovers(inspection, std::ranges::any_of(inspection.nodes(), shows_trace));
    return inspection.untold_reordering() + wrong_sls(master.settings, inspection) + unused_uplinks(master);
}

std::string Spreading::first_verdict() {
    const auto master = std::ranges::find_if(site_.lab.managers, &ManagerHost::is_master);
    if (master == site_.lab.managers.end() || !master->settings.runs_adaptive_routing()) return {};
    return unused_uplinks(*master);
}

std::string Spreading::give_up() {
    Lab& lab = site_.lab;
    const auto master = std::ranges::find_if(lab.managers, &ManagerHost::is_master);
    if (master == lab.managers.end() || !master->settings.runs_adaptive_routing()) return {};
    std::set<NodeId> drained;
    for (const NodeId node : site_.switches)
        if (orders_.is_drained(*master, {node, 0}).value_or(true)) drained.insert(node);
    const bool was_on = std::ranges::any_of(site_.switches, [&](NodeId node) { return network_.is_adaptive(node); });
    site_.note(kNewKeys, "off, at rest");
    site_.configuration.adaptive.is_on = false;
    site_.reload();
    lab.run_for(5s + 10 * site_.setting.routing_time);
    lab.run_until_quiet();
    site_.referee.catch_up();
    const Inspection inspection(network_, master->port, drained);
    return leftovers(inspection, was_on) + (drained.empty() ? inspection.unreachable_ports() : "");
}

std::string Spreading::leftovers(const Inspection& inspection, bool hosts_count) {
    ++site_.tally[kOffCheck];
    for (const NodeId node : inspection.nodes())
        if (network_.is_adaptive(node))
            return fmt::format("{} is still on adaptive routing. ", network_.fabric()[node].name());
    for (const PortRef host : inspection.hosts()) {
        if (!hosts_count || network_.reordered_sls(host) == 0) continue;
        // On the second kind, the Set that takes the mask back changes more, and is undone.
        const bool must_stay = harmed_models_.contains(model_of(host.node)) ||
                               site_.lab.network.behaviour(host.node).extended_port_info_flips_bit;
        if (!must_stay) return fmt::format("{} still expects packets out of order. ", network_.fabric().name(host));
        ++site_.tally[kMaskExcuse];
    }
    return {};
}

std::string Spreading::wrong_sls(const Settings& settings, const Inspection& inspection) {
    const Fabric& fabric = network_.fabric();
    const unsigned wanted = settings.ar_mode == 0 ? 0 : settings.ar_sl_mask;
    for (const NodeId node : inspection.nodes()) {
        for (const PortRef host : inspection.hosts()) {
            const unsigned sls = network_.spread_sls(node, fabric[host].lid());
            site_.tally[kSlCheck] += sls != 0;
            if (sls != 0 && sls != wanted)
                return fmt::format("{} spreads SLs {:#x} and not {:#x}. ", fabric[node].name(), sls, wanted);
        }
    }
    return {};
}

std::string Spreading::unused_uplinks(const ManagerHost& master) {
    const Fabric& fabric = network_.fabric();
    const std::string& engine = site_.configuration.engine;
    const bool is_tree = std::string_view(site_.setting.design.topology).starts_with("fat-tree") && engine != "nue" &&
                         engine == site_.setting.design.engine && orders_.has_spared_all();
    if (!is_tree || master.settings.ar_mode == 0 || site_.has_contrary_switch || site_.has_contrary_adapter ||
        site_.has_few_groups)
        return {};
    for (const PortRef from : site_.hosts) {
        const NodeId leaf = fabric[from].peer.node;
        if (!fabric[leaf].ar_info || fabric[from].state() != PortState::active) continue;
        const std::size_t uplinks =
            std::ranges::count_if(fabric.linked_ports(leaf), [&](PortRef port) { return fabric.is_trunk(port); });
        for (const PortRef to : site_.hosts) {
            if (fabric[to].peer.node == leaf || !fabric[to].takes_reordered || fabric[to].state() != PortState::active)
                continue;
            ++site_.tally[kUplinkCheck];
            const std::size_t choices = network_.choices(leaf, fabric[to].lid()).size();
            const unsigned sls = network_.spread_sls(leaf, fabric[to].lid());
            if (choices != uplinks || sls == 0)
                return fmt::format("{} has {} of its {} uplinks for {}, and spreads SLs {:#x}. ", fabric[leaf].name(),
                                   choices, uplinks, fabric.name(to), sls);
        }
    }
    return {};
}

}  // namespace weft::torture
