#include "tests/lab/referee.hpp"

#include <numeric>

namespace weft {
namespace {

/// A switch that has recovered is tried again within 64 s.
constexpr auto kLongestQuarantine = 66s;
/// For one sweep with the slowest routing.
constexpr auto kTimeToTellAgain = 10s;

constexpr std::array kTables{SmpAttribute::lft,     SmpAttribute::mft,       SmpAttribute::sl2vl,
                             SmpAttribute::ar_info, SmpAttribute::ar_groups, SmpAttribute::ar_lft};

bool takes_all_sets(const sim::Behaviour& device) {
    return !device.silent && !device.ignores_sets && !device.refuses_sets && !device.forgets_sets &&
           device.mft_fault == sim::MftFault::none;
}

}  // namespace

Referee::Referee(Lab& lab) : lab_(lab), lanes_(lab) {
    lab.network.watch([this](const sim::ServedSmp& smp) { see(smp); });
}

void Referee::catch_up() {
    for (NodeId node = 0; node < lab_.as_built.nodes.size(); ++node) note_health(node);
    for (const ManagerHost& host : lab_.managers) follow(host);
}

std::string Referee::violation() const {
    return violation_.empty() && !undecided_.empty() ? undecided_.begin()->second : violation_;
}

void Referee::note_health(NodeId node) {
    if (!takes_all_sets(lab_.network.behaviour(node))) sick_until_[node] = lab_.clock.now() + kLongestQuarantine;
}

void Referee::see(const sim::ServedSmp& smp) {
    const NodeId node = smp.entry.node;
    const Node& device = lab_.fabric()[node];
    const SmpAttribute attribute = smp.request.smp_attribute();
    const bool is_table = std::ranges::count(kTables, attribute) > 0;
    const bool affects_all = is_sweeping(smp);
    // A switch loses its LID and its tables together.
    if (device.is_switch() && device.ports[0].lid() == 0) blind_writes_.forget(node);
    if (smp.is_set() || is_table || attribute == SmpAttribute::port_info)
        blind_writes_.note(smp, is_table && has_other_master(smp.sender));
    if (attribute == SmpAttribute::port_info && !device.is_switch()) note_reboot(smp);
    if (!smp.is_set()) return;
    const std::vector<Lid> restored_lids = note_new_lids(smp);
    if (attribute == SmpAttribute::sl2vl && device.is_switch()) lanes_.note_maps(node);
    if (affects_all && device.has_active_link()) return check({smp.sender, node, lids_in_table(node)});
    if ((smp.before == smp.after && attribute != SmpAttribute::sl2vl) || !device.has_active_link()) return;

    const auto changes = [&](MAD_FIELDS field) { return smp.before[field] != smp.after[field]; };
    if (attribute == SmpAttribute::lft || attribute == SmpAttribute::ar_lft)
        return check({smp.sender, node, changed_lids(smp)});
    if (attribute == SmpAttribute::mft) return check({smp.sender, node, {}, true});
    if (attribute == SmpAttribute::sl2vl && device.is_switch()) return check({smp.sender, node});
    const bool moves_top =
        attribute == SmpAttribute::switch_info && (changes(IB_SW_LINEAR_FDB_TOP_F) || changes(IB_SW_MCAST_FDB_TOP_F));
    const bool opens_port = attribute == SmpAttribute::port_info && state_of(smp.after) == PortState::active &&
                            (changes(IB_PORT_STATE_F) || changes(IB_PORT_LID_F) || changes(IB_PORT_LMC_F));
    if (moves_top || opens_port) check({smp.sender, node, lids_in_table(node), true, restored_lids});
}

/// A port gets its LID before it is armed, so one that has none then has rebooted in between.
void Referee::note_reboot(const sim::ServedSmp& smp) {
    if (smp.is_set() && smp.before[IB_PORT_LID_F] == 0 && state_of(smp.after) == PortState::armed)
        rebooted_[smp.entry] = lab_.clock.now() + kTimeToTellAgain;
}

/// Returns those that the Set restores. Hosts have gone on sending to them, so their routes were in use all along.
std::vector<Lid> Referee::note_new_lids(const sim::ServedSmp& smp) {
    const bool is_of_host =
        smp.request.smp_attribute() == SmpAttribute::port_info && !lab_.fabric()[smp.entry.node].is_switch();
    if (!is_of_host || smp.before[IB_PORT_LID_F] == smp.after[IB_PORT_LID_F]) return {};
    const auto last = lid_changers_.extract(smp.entry);
    if (has_other_master(smp.sender)) lid_changers_[smp.entry] = smp.sender;
    if (!last || last.mapped() == smp.sender || state_of(smp.before) != PortState::active) return {};
    std::vector<Lid> lids(1U << smp.after[IB_PORT_LMC_F]);
    std::iota(lids.begin(), lids.end(), smp.after[IB_PORT_LID_F]);
    return lids;
}

bool Referee::is_sweeping(const sim::ServedSmp& smp) {
    const NodeId node = smp.entry.node;
    const bool is_adaptive = lab_.network.is_adaptive(node);
    const bool has_switched = is_adaptive ? adaptive_.insert(node).second : adaptive_.erase(node) > 0;
    switch (smp.request.smp_attribute()) {
        case SmpAttribute::lft: return has_switched;
        case SmpAttribute::ar_info: return smp.before != smp.after;
        case SmpAttribute::ar_groups: return is_adaptive && smp.before != smp.after;
        case SmpAttribute::mellanox_port_info:
        case SmpAttribute::vport_info: return !adaptive_.empty() && smp.before != smp.after;
        default: return false;
    }
}

std::vector<Lid> Referee::lids_in_table(NodeId node) const {
    const Node& device = lab_.fabric()[node];
    std::vector<Lid> lids(device.is_switch() ? device.switch_info[IB_SW_LINEAR_FDB_TOP_F] : 0);
    std::iota(lids.begin(), lids.end(), 1);
    return lids;
}

void Referee::check_entries(PortRef writer, NodeId node, const std::vector<Lid>& lids) { check({writer, node, lids}); }

void Referee::check(const Change& change) {
    if (!violation_.empty()) return;
    ++checks_;
    const Fabric& fabric = lab_.fabric();
    const PortRef start = fabric[change.node].is_switch() ? PortRef{change.node, 0} : PortRef{change.node, 1};
    const Inspection inspection(lab_.network, start);
    check_unicast(change, inspection);
    if (change.affects_multicast) check_multicast(change, inspection);
    check_credits(change, inspection);
    check_reordering(change, inspection);
}

/// A new loop must pass the switch that has changed.
void Referee::check_unicast(const Change& change, const Inspection& inspection) {
    std::erase_if(circulating_lids_, [&](Lid lid) {
        return inspection.nodes().size() > 1 && std::ranges::all_of(inspection.nodes(), [&](NodeId node) {
                   return inspection.loop_through(node, lid).empty();
               });
    });
    for (const Lid lid : change.lids) {
        if (lid == 0 || inspection.loop_through(change.node, lid).empty()) continue;
        if (!circulating_lids_.insert(lid).second) {
            count(Excuse::older_loop);
            continue;
        }
        const auto find_loop = [&](const Traffic& traffic) {
            const bool is_gone = traffic.without_lids.contains(lid) ||
                                 inspection.loop_through(change.node, lid, traffic.without_switches).empty();
            return is_gone ? "" : fmt::format("LID {} circulates. ", lid);
        };
        if (!is_excused(change, find_loop)) violation_ = describe(change, find_loop({}));
    }
}

void Referee::check_multicast(const Change& change, const Inspection& inspection) {
    const auto find_loop = [&](const Traffic& traffic) { return inspection.multicast_loop(traffic); };
    const std::string loop = find_loop({});
    if (is_new_loop(!loop.empty(), inspection, in_multicast_loop_) && !is_excused(change, find_loop))
        violation_ = describe(change, loop);
}

void Referee::check_credits(const Change& change, const Inspection& inspection) {
    const auto writer = std::ranges::find_if(
        lab_.managers, [&](const ManagerHost& host) { return host.port == change.writer && host.is_master(); });
    const bool may_use_lanes = writer != lab_.managers.end() && writer->settings.qos;
    if (may_use_lanes) {
        follow(*writer);
        lanes_.note_traffic(*writer, inspection);
    }
    const sim::PathSl sl_of = [this](PortRef from, Lid to) { return lanes_.sl(from, to); };
    const auto find_loop = [&](const Traffic& traffic) { return inspection.credit_loop(sl_of, traffic); };
    std::string loop = find_loop({.has_multicast = true});
    if (!is_new_loop(!loop.empty(), inspection, in_credit_loop_) || is_excused(change, find_loop)) return;
    if (find_loop({}).empty()) loop += "Multicast closes it. ";
    if (may_use_lanes)
        undecided_.try_emplace(&*writer, describe(change, loop));
    else if (violation_.empty())
        violation_ = describe(change, loop);
}

void Referee::check_reordering(const Change& change, const Inspection& inspection) {
    const auto spreads_to_all = [](const ManagerHost& host) { return !host.settings.enable_ar_by_device_cap; };
    if (std::ranges::any_of(lab_.managers, spreads_to_all)) return;
    std::erase_if(rebooted_, [this](const auto& entry) { return entry.second < lab_.clock.now(); });
    const auto find_fault = [&](Traffic traffic) {
        for (const auto& [host, until] : rebooted_)
            for (unsigned offset = 0; offset < lab_.fabric()[host].lid_count(); ++offset)
                traffic.without_lids.insert(lab_.fabric()[host].lid() + offset);
        return inspection.untold_reordering(traffic);
    };
    const std::string fault = find_fault({});
    if (fault.empty() && !rebooted_.empty() && !inspection.untold_reordering().empty()) count(Excuse::unseen_reboot);
    if (is_new_loop(!fault.empty(), inspection, with_untold_host_) && !is_excused(change, find_fault) &&
        violation_.empty())
        violation_ = describe(change, fault);
}

bool Referee::is_new_loop(bool has_loop, const Inspection& inspection, std::set<NodeId>& marks) {
    const std::set<NodeId>& nodes = inspection.nodes();
    const bool had_loop = std::erase_if(marks, [&](NodeId node) { return nodes.contains(node); }) > 0;
    if (has_loop) marks.insert(nodes.begin(), nodes.end());
    if (has_loop && had_loop) count(Excuse::older_loop);
    return has_loop && !had_loop;
}

bool Referee::is_excused(const Change& change, const Check& find_loop) {
    const auto excuse = [this](Excuse reason) {
        count(reason);
        return true;
    };
    if (has_other_master(change.writer)) return excuse(Excuse::two_masters);
    Traffic traffic{.has_multicast = true};
    blind_writes_.omit_foreign(change.writer, traffic);
    traffic.without_lids.insert(change.restored_lids.begin(), change.restored_lids.end());
    if (find_loop(traffic).empty()) return excuse(Excuse::other_master);
    blind_writes_.omit_late(traffic);
    if (find_loop(traffic).empty()) return excuse(Excuse::late_set);
    for (NodeId node = 0; node < lab_.as_built.nodes.size(); ++node) note_health(node);
    traffic.without_switches.insert(drained_.begin(), drained_.end());
    for (const auto& [node, until] : sick_until_)
        if (lab_.clock.now() < until) traffic.without_switches.insert(node);
    return find_loop(traffic).empty() && excuse(Excuse::left_out_switch);
}

void Referee::follow(const ManagerHost& host) {
    if (!host.settings.qos) return;
    const LaneWatch::News news = lanes_.take_news(host);
    if (!undecided_.contains(&host) || (host.is_master() && news == LaneWatch::News::none)) return;
    if (news == LaneWatch::News::none)
        count(Excuse::unknown_lanes);
    else if (news == LaneWatch::News::new_lanes)
        count(Excuse::new_lanes);
    else if (violation_.empty())
        violation_ = undecided_.at(&host);
    undecided_.erase(&host);
}

bool Referee::has_other_master(PortRef manager) const {
    return std::ranges::any_of(lab_.managers, [&](const ManagerHost& host) {
        return host.port != manager && host.is_master() &&
               Inspection(lab_.network, manager).nodes().contains(host.port.node);
    });
}

std::string Referee::describe(const Change& change, const std::string& loop) const {
    return fmt::format("after a Set on {} at {:.4f} s: {}", lab_.fabric()[change.node].name(),
                       in_seconds(lab_.clock.now()), loop);
}

}  // namespace weft
