#include "tests/torture/tenants.hpp"

#include <fmt/ranges.h>

#include "tests/lab/virtual_inspection.hpp"

namespace weft::torture {
namespace {

constexpr auto kComes = "virtual port: comes";
constexpr auto kGoes = "virtual port: goes";
constexpr auto kMigrates = "virtual port: migrates";
constexpr auto kOverlaps = "virtual port: migrates, and is on both hosts for a while";
constexpr auto kIsRenamed = "virtual port: is renamed";
constexpr auto kLosesTraps = "virtual port: its host's traps are lost";
constexpr auto kNewMembers = "reload: the virtual ports of a partition";
constexpr auto kVirtualKeyCheck = "check at rest: a virtual port's P_Keys and routes";
constexpr auto kVirtualLidCheck = "check at rest: a virtual port's LID";
constexpr auto kVirtualPathCheck = "check at rest: a path between virtual ports";
constexpr auto kKeyExcuse = "excused at rest: a P_Key that a running virtual port's adapter does not keep";
constexpr Guid kFirstLateGuid = 0x0600000000001000;

/// Whether the master's status says that this host fails a Set of a virtual port's P_Keys.
bool is_reported(const Lab& lab, PortRef host) {
    const auto master = std::ranges::find_if(lab.managers, &ManagerHost::is_master);
    if (master == lab.managers.end()) return false;
    return std::ranges::any_of((*master)->status().problems, [&](const Problem& problem) {
        return problem.text.starts_with(lab.as_built.name(host)) &&
               problem.text.find("VPortPKeyTable") != std::string::npos;
    });
}

}  // namespace

Tenants::Tenants(Site& site, const Orders& orders)
    : site_(site), orders_(orders), dice_(site.feature_dice), network_(site.lab.network) {
    for (const char* kind : {kComes, kGoes, kMigrates, kOverlaps, kIsRenamed, kLosesTraps, kNewMembers,
                             kVirtualKeyCheck, kVirtualLidCheck, kVirtualPathCheck, kKeyExcuse})
        site.tally.try_emplace(kind);
    if (!site.setting.has_virtual_ports) return;
    for (const Seat seat : seats()) guids_.push_back(at(seat).guid);
    for (Guid guid = kFirstLateGuid; guid < kFirstLateGuid + 4; ++guid) {
        stopped_.push_back({.guid = guid, .description = "late", .needs_lid = dice_.chance(0.7)});
        guids_.push_back(guid);
    }
    change_members();
}

std::vector<Tenants::Seat> Tenants::seats() const {
    std::vector<Seat> all;
    for (const PortRef host : site_.hosts)
        for (const auto& [index, function] : network_.virtual_ports(host)) all.push_back({host, index});
    return all;
}

void Tenants::play_one() {
    end_migrations();
    const std::vector<Seat> running = seats();
    const unsigned choice = dice_.below(10);
    if (running.empty() || (choice < 3 && !stopped_.empty())) return arrive();
    const Seat seat = dice_.pick(running);
    const std::string subject = fmt::format("{:#x} on {}", at(seat).guid, site_.lab.as_built.name(seat.host));
    if (choice < 5) {
        site_.note(kGoes, subject);
        moved_.insert(at(seat).guid);
        stopped_.push_back(network_.remove_virtual_port(seat.host, seat.index));
    } else if (choice < 8) {
        migrate(seat);
    } else if (choice == 8) {
        site_.note(kIsRenamed, subject);
        network_.rename_virtual_port(seat.host, seat.index, "new\nname");
    } else {
        site_.note(kNewMembers);
        change_members();
    }
}

void Tenants::start(PortRef host, const sim::VirtualFunction& function) {
    if (dice_.chance(0.25)) {
        site_.note(kLosesTraps, site_.lab.as_built.name(host));
        network_.behaviour(host.node).sends_traps = false;
    }
    const std::uint16_t high = 128 + dice_.below(4);
    network_.add_virtual_port(host, function,
                              dice_.chance(0.2) && !network_.virtual_ports(host).contains(high) ? high : 0);
}

void Tenants::arrive() {
    const PortRef host = dice_.pick(site_.hosts);
    std::swap(dice_.pick(stopped_), stopped_.back());
    site_.note(kComes, fmt::format("{:#x} on {}", stopped_.back().guid, site_.lab.as_built.name(host)));
    start(host, stopped_.back());
    stopped_.pop_back();
}

void Tenants::migrate(Seat seat) {
    const PortRef host = dice_.pick(site_.hosts);
    const sim::VirtualFunction function = at(seat);
    const bool overlaps = host != seat.host && dice_.chance(0.3);
    site_.note(overlaps ? kOverlaps : kMigrates,
               fmt::format("{:#x} from {} to {}", function.guid, site_.lab.as_built.name(seat.host),
                           site_.lab.as_built.name(host)));
    moved_.insert(function.guid);
    left_behind_.push_back(seat);
    if (!overlaps) end_migrations();
    start(host, function);
}

void Tenants::end_migrations() {
    for (const Seat seat : std::exchange(left_behind_, {})) network_.remove_virtual_port(seat.host, seat.index);
}

void Tenants::change_members() {
    std::set<Guid>& members = site_.configuration.tenants;
    members.clear();
    for (const Guid guid : guids_)
        if (dice_.chance(0.4)) members.insert(guid);
    site_.reload();
}

void Tenants::note_lids() {
    for (const Seat seat : seats())
        if (at(seat).state == PortState::active && at(seat).needs_lid) lasting_lids_[at(seat).guid] = at(seat).lid;
}

void Tenants::heal() {
    end_migrations();
    for (const PortRef host : site_.hosts) network_.behaviour(host.node).sends_traps = true;
}

std::string Tenants::verdict(const Inspection& inspection) {
    if (!site_.setting.has_virtual_ports) return {};
    // A manager that has met a contrary adapter may leave others of its model alone.
    std::string fault = site_.has_contrary_adapter ? "" : idle_virtual_port(network_, inspection);
    fault += bad_virtual_ports(network_, inspection);
    std::vector<Seat> active = seats();
    std::erase_if(active, [&](Seat seat) { return at(seat).state != PortState::active; });
    for (const Seat seat : active)
        if (fault.empty()) fault = wrong_pkeys(seat) + changed_lid(seat);
    for (unsigned tries = 0; tries < 4 && fault.empty() && !active.empty(); ++tries) {
        const Seat from = dice_.pick(active);
        fault = wrong_path(from, dice_.pick(active));
    }
    return fault;
}

std::string Tenants::wrong_pkeys(Seat seat) {
    ++site_.tally[kVirtualKeyCheck];
    std::multiset<std::uint16_t> held(at(seat).pkeys.begin(), at(seat).pkeys.end());
    held.erase(0);
    std::multiset<std::uint16_t> wanted{kDefaultPKey};
    if (site_.configuration.tenants.contains(at(seat).guid)) wanted.insert(kTenantKey);
    if (held == wanted) return {};
    // It started with the keys that it had from the outset, and no Set can give it another. It must have none too many.
    const bool cannot_get_keys = network_.behaviour(seat.host.node).forgets_vport_pkeys;
    if (cannot_get_keys && std::ranges::includes(wanted, held) && is_reported(site_.lab, seat.host)) {
        ++site_.tally[kKeyExcuse];
        return {};
    }
    return fmt::format("Virtual port {:#x} has the P_Keys {:#x} and not {:#x}. ", at(seat).guid, fmt::join(held, " "),
                       fmt::join(wanted, " "));
}

/// A stray manager knows nothing of virtual ports, and may give their LIDs away.
std::string Tenants::changed_lid(Seat seat) {
    const sim::VirtualFunction& function = at(seat);
    const bool had_stray = site_.lab.managers.size() > site_.setting.managers;
    if (!lasting_lids_.contains(function.guid) || had_stray || orders_.has_changed_lmc()) return {};
    // A frozen switch may still have the route to the old host.
    if (moved_.contains(function.guid) && site_.had_sick_switch) return {};
    ++site_.tally[kVirtualLidCheck];
    if (function.lid == lasting_lids_.at(function.guid)) return {};
    return fmt::format("Virtual port {:#x} went from LID {} to {}. ", function.guid, lasting_lids_.at(function.guid),
                       function.lid);
}

std::string Tenants::wrong_path(Seat from, Seat to) {
    ++site_.tally[kVirtualPathCheck];
    sim::Client client(network_, from.host, {.vport = from.index, .requires_grh = true});
    const SaResponse path = ask_sa(site_.lab, client, client.administrator(),
                                   SaRequest(SaAttribute::path_record)
                                       .with(path_record::kSourceGid, Gid{kLinkLocalPrefix, at(from).guid})
                                       .with(path_record::kDestinationGid, Gid{kLinkLocalPrefix, at(to).guid}));
    if (!path.records.empty() && path[path_record::kSourceLid] == network_.virtual_lid(from.host, from.index) &&
        path[path_record::kDestinationLid] == network_.virtual_lid(to.host, to.index))
        return {};
    return fmt::format("Virtual port {:#x} gets {} path to {:#x}. ", at(from).guid,
                       path.records.empty() ? "no" : "a wrong", at(to).guid);
}

}  // namespace weft::torture
