#include "tests/torture/judge.hpp"

#include <fmt/ranges.h>

#include "state/key_seed.hpp"

namespace weft::torture {
namespace {
constexpr auto kLidCheck = "check at rest: a port's LID";
constexpr auto kKeyCheck = "check at rest: a port's M_Key, other than 0";
constexpr auto kOwnKeyCheck = "check at rest: a port's own M_Key";
constexpr auto kMemberCheck = "check at rest: a host's P_Key";
constexpr auto kDrainCheck = "check at rest: a drain";
constexpr auto kLidExcuse = "excused at rest: a LID, after a stray manager or a new LMC";
constexpr auto kOrderExcuse = "excused at rest: what an order without acknowledgement decides";
constexpr auto kDrainExcuse = "excused at rest: a drain that the engine may need";
constexpr auto kStandbyCheck = "check at rest: a standby knows the master";

bool knows_master(const ManagerHost& standby, Guid master) {
    return std::ranges::any_of(standby->status().peers, [&](const PeerManager& peer) {
        return peer.guid == master && peer.answers && peer.state == SmState::master;
    });
}
}  // namespace

Judge::Judge(Site& site, const Orders& orders, Tenants& tenants, Spreading& spreading)
    : site_(site),
      orders_(orders),
      tenants_(tenants),
      spreading_(spreading),
      fabric_(site.lab.fabric()),
      lasting_lids_(site.remembered_lids) {
    for (const char* kind : {kLidCheck, kKeyCheck, kOwnKeyCheck, kMemberCheck, kDrainCheck, kStandbyCheck, kLidExcuse,
                             kOrderExcuse, kDrainExcuse})
        site.tally.try_emplace(kind);
    site.lab.network.watch([this](const sim::ServedSmp& smp) { see(smp); });
}

void Judge::note_lids() {
    tenants_.note_lids();
    for (const PortRef port : site_.lab.as_built.end_ports())
        if (fabric_[port].lid() != 0) lasting_lids_.try_emplace(port, fabric_[port].lid());
}

/// A stray manager does not know the LID of a port that is not running, and may give it to another.
void Judge::see(const sim::ServedSmp& smp) {
    if (!smp.is_set() || smp.request.smp_attribute() != SmpAttribute::port_info || !site_.is_stray(smp.sender)) return;
    const PortRef changed = fabric_.end_port_of(smp.entry);
    const Port& held = fabric_[changed];
    if (lasting_lids_.contains(changed) && lasting_lids_.at(changed) == held.lid()) return;
    site_.tally[kLidExcuse] += std::erase_if(lasting_lids_, [&](const auto& entry) {
        const unsigned span = 1U << site_.setting.lmc;
        return entry.first == changed || entry.second / span == held.lid() / span;
    });
}

std::string Judge::verdict() {
    Lab& lab = site_.lab;
    const auto masters = std::ranges::count_if(lab.managers, &ManagerHost::is_master);
    if (masters != 1) return fmt::format("{} masters in the end. ", masters);
    const ManagerHost& master = *std::ranges::find_if(lab.managers, &ManagerHost::is_master);
    for (const ManagerHost& manager : lab.managers) {
        if (!manager.running() || manager->status().state != SmState::standby) continue;
        ++site_.tally[kStandbyCheck];
        if (!knows_master(manager, fabric_[master.port].guid))
            return fmt::format("the standby on {} does not know the master. ", fabric_.name(manager.port));
    }
    for (const PortRef cable : site_.cables) {
        const bool has_power =
            lab.network.is_powered(cable.node) && lab.network.is_powered(lab.as_built[cable].peer.node);
        if (has_power && fabric_[cable].state() == PortState::down)
            return fmt::format("{} is down. ", fabric_.name(cable));
    }

    std::set<NodeId> left_out;
    for (const NodeId node : site_.switches)
        if (orders_.is_drained(master, {node, 0}).value_or(true)) left_out.insert(node);
    const Inspection inspection(lab.network, master.port, left_out);
    std::string fault = used_drains(master, inspection);
    for (const PortRef port : inspection.end_ports()) {
        if (fault.empty()) fault = changed_lid(port) + wrong_m_key(port) + locked_out(master, port);
        if (fault.empty() && port.number != 0) fault = wrong_pkeys(master, port);
    }
    if (!fault.empty()) return fault;
    const auto snapshot = master->status().snapshot;
    const sim::PathSl sl_of = sls_of(lab.network, snapshot ? snapshot->tables() : nullptr);
    std::string unreached = inspection.all_faults(sl_of);
    if (!unreached.empty() && !is_sound_without_some(master, left_out, sl_of)) return unreached;
    const Inspection whole(lab.network, master.port);
    fault = whole.credit_loop(sl_of, {.has_multicast = true}) + site_.members.faults();
    if (fault.empty()) fault = spreading_.verdict(master, inspection);
    return fault.empty() ? tenants_.verdict(unreached.empty() ? inspection : whole) : fault;
}

/// A drained switch that the engine needs, or whose drain is in doubt, may carry routes. Then it must be reached too.
bool Judge::is_sound_without_some(const ManagerHost& master, const std::set<NodeId>& drained,
                                  const sim::PathSl& sl_of) const {
    const std::vector<NodeId> all(drained.begin(), drained.end());
    for (unsigned choice = 0; choice < 1U << all.size(); ++choice) {
        std::set<NodeId> left_out;
        for (std::size_t i = 0; i < all.size(); ++i)
            if (choice >> i & 1) left_out.insert(all[i]);
        if (Inspection(site_.lab.network, master.port, left_out).all_faults(sl_of).empty()) return true;
    }
    return false;
}

std::string Judge::changed_lid(PortRef port) {
    const Lid lid = fabric_[port].lid();
    const unsigned count = port.number == 0 ? 1 : 1U << site_.configuration.lmc;
    if (fabric_[port].lid_count() != count) return fmt::format("{} has the wrong LMC. ", fabric_.name(port));
    if (!lasting_lids_.contains(port)) return {};
    ++site_.tally[orders_.has_changed_lmc() ? kLidExcuse : kLidCheck];
    if (orders_.has_changed_lmc() || lid == lasting_lids_.at(port)) return {};
    return fmt::format("{} went from LID {} to {}. ", fabric_.name(port), lasting_lids_.at(port), lid);
}

std::string Judge::wrong_m_key(PortRef port) {
    const bool is_per_port = site_.setting.has_keys_per_port && site_.configuration.m_key != 0;
    const std::uint64_t key = KeySeed{site_.configuration.m_key, is_per_port}.key_for(fabric_[port].guid);
    const unsigned level = key == 0 ? 0 : site_.setting.m_key_protection;
    site_.tally[is_per_port ? kOwnKeyCheck : kKeyCheck] += key != 0;
    const Attribute& info = fabric_[port].info;
    if (info.wide(IB_PORT_MKEY_F) == key && info[IB_PORT_MKEY_PROT_BITS_F] == level) return {};
    return fmt::format("{} has the wrong M_Key or protection. ", fabric_.name(port));
}

/// A port takes its manager's LID only from one that has its key.
std::string Judge::locked_out(const ManagerHost& master, PortRef port) const {
    if (fabric_[port].info[IB_PORT_SMLID_F] == fabric_[master.port].lid()) return {};
    return fmt::format("{} does not name the master. ", fabric_.name(port));
}

std::string Judge::wrong_pkeys(const ManagerHost& master, PortRef host) {
    const auto keys_of = [&](PortRef port) {
        const std::vector<std::uint16_t>& table = site_.lab.network.pkeys(port);
        std::multiset<std::uint16_t> keys(table.begin(), table.end());
        keys.erase(0);
        return keys;
    };
    const std::multiset<std::uint16_t> held = keys_of(host);
    std::multiset<std::uint16_t> wanted{kDefaultPKey};
    for (const std::uint16_t pkey : orders_.pkeys()) {
        const std::optional<bool> is_member = orders_.is_member(master, host, pkey);
        ++site_.tally[is_member ? kMemberCheck : kOrderExcuse];
        if (is_member.value_or(held.contains(pkey))) wanted.insert(pkey);
    }
    const PortRef on_switch = fabric_[host].peer;
    const bool has_tenant = std::ranges::any_of(site_.lab.network.virtual_ports(host), [&](const auto& entry) {
        // The switch port may be made ready for a virtual port that then fails.
        const bool needs_key = entry.second.state == PortState::active || keys_of(on_switch).contains(kTenantKey);
        return needs_key && site_.configuration.tenants.contains(entry.second.guid);
    });
    for (const PortRef port : {host, on_switch}) {
        if (port == on_switch && has_tenant) wanted.insert(kTenantKey);
        if (keys_of(port) != wanted)
            return fmt::format("{} has the P_Keys {:#x} and not {:#x}. ", fabric_.name(port),
                               fmt::join(keys_of(port), " "), fmt::join(wanted, " "));
    }
    const Attribute& info = fabric_[on_switch].info;
    if (info[IB_PORT_PART_EN_INB_F] && info[IB_PORT_PART_EN_OUTB_F]) return {};
    return fmt::format("{} does not enforce partitions. ", fabric_.name(on_switch));
}

std::string Judge::used_drains(const ManagerHost& master, const Inspection& inspection) {
    std::vector<PortRef> subjects = site_.trunks;
    for (const NodeId node : site_.switches) subjects.push_back({node, 0});
    const Design& design = site_.setting.design;
    const bool may_need_any = site_.configuration.engine == design.engine && !design.routes_anything;
    for (const PortRef subject : subjects) {
        const std::optional<bool> is_drained = orders_.is_drained(master, subject);
        site_.tally[kOrderExcuse] += !is_drained;
        if (!is_drained.value_or(false)) continue;
        std::string fault;
        for (const PortRef end : subject.number == 0 ? fabric_.linked_ports(subject.node) : std::vector{subject})
            fault += traffic_on(end, inspection) + traffic_on(fabric_[end].peer, inspection);
        ++site_.tally[!fault.empty() && may_need_any ? kDrainExcuse : kDrainCheck];
        if (!fault.empty() && !may_need_any) return fault;
    }
    return {};
}

std::string Judge::traffic_on(PortRef out, const Inspection& inspection) const {
    if (!inspection.nodes().contains(out.node)) return {};
    const sim::Network& network = site_.lab.network;
    for (unsigned lid = 1; lid <= fabric_[out.node].switch_info[IB_SW_LINEAR_FDB_TOP_F]; ++lid)
        if (std::ranges::count(network.choices(out.node, lid), out.number) > 0)
            return fmt::format("{} is drained, and carries LID {}. ", fabric_.name(out), lid);
    for (const Lid mlid : network.mlids())
        if (network.forwards_multicast(out, mlid))
            return fmt::format("{} is drained, and carries MLID {:#x}. ", fabric_.name(out), mlid);
    return {};
}

}  // namespace weft::torture
