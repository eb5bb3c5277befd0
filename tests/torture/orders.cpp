#include "tests/torture/orders.hpp"

namespace weft::torture {
namespace {

constexpr std::uint16_t kFirstAddedKey = 0x8010;

void submit(ManagerHost& manager, const Order& order, std::function<void(const OrderOutcome&)> answer) {
    manager->submit({.check = [order](const Status&) { return order; },
                     .find_failures = [](const Order&, const Status&) { return std::vector<std::string>{}; },
                     .answer = std::move(answer)});
}

}  // namespace

const std::vector<Orders::Kind>& Orders::kinds() {
    static const std::vector<Kind> all{
        {"reload: unchanged", 1, &Orders::reload_unchanged},
        {"reload: a partition", 2, &Orders::reload_partition},
        {"reload: the engine", 2, &Orders::reload_engine},
        {"reload: m_key", 3, &Orders::reload_m_key},
        {"reload: lmc", 1, &Orders::reload_lmc},
        {"reload: max_op_vls", 1, &Orders::reload_vls},
        {"order: sweep", 1, &Orders::sweep},
        {"order: reroute", 2, &Orders::reroute},
        {"order: drain a link", 5, &Orders::drain_link},
        {"order: drain a switch", 5, &Orders::drain_switch},
        {"order: undrain", 5, &Orders::undrain},
        {"order: disable a port", 1, &Orders::disable_port},
        {"order: reset a port", 1, &Orders::reset_port},
        {"order: add a partition", 3, &Orders::add_partition},
        {"order: remove a partition", 4, &Orders::remove_partition},
        {"order: change a member", 4, &Orders::change_member},
    };
    return all;
}

Orders::Orders(Site& site) : site_(site), dice_(site.dice), as_built_(site.lab.as_built) {
    for (const Kind& kind : kinds()) site.tally.try_emplace(kind.name);
}

void Orders::give_one() {
    std::vector<const Kind*> lots;
    for (const Kind& kind : kinds()) lots.insert(lots.end(), kind.weight, &kind);
    for (;;) {
        const Kind& kind = *dice_.pick(lots);
        const std::optional<std::string> subject = (this->*kind.give)();
        if (subject) return site_.note(kind.name, *subject);
    }
}

std::vector<ManagerHost*> Orders::running_managers() const {
    std::vector<ManagerHost*> running;
    for (ManagerHost& manager : site_.lab.managers)
        if (manager.running() && !site_.is_stray(manager.port)) running.push_back(&manager);
    return running;
}

void Orders::give_to_all(const Order& order) {
    for (ManagerHost* manager : running_managers()) submit(*manager, order, [](const OrderOutcome&) {});
}

const GivenOrder* Orders::give(const Order& order) {
    std::vector<ManagerHost*> managers = running_managers();
    if (std::ranges::any_of(managers, &ManagerHost::is_master) && site_.manager_dice.chance(0.9))
        std::erase_if(managers, [](const ManagerHost* manager) { return !manager->is_master(); });
    if (managers.empty()) return nullptr;
    ManagerHost* manager = site_.manager_dice.pick(managers);
    GivenOrder& given = given_.emplace_back(GivenOrder{manager, ++moments_});
    submit(*manager, order, [this, &given](const OrderOutcome& outcome) { note_answer(given, outcome); });
    return &given;
}

void Orders::note_answer(GivenOrder& given, const OrderOutcome& outcome) {
    if (!outcome.refusal.empty() || !outcome.unstored.empty()) return;
    given.acknowledged = ++moments_;
    given.holders.insert(given.manager);
    for (const PeerManager& peer : (*given.manager)->status().peers) {
        if (std::ranges::count(outcome.not_copied_to, peer.name) > 0) continue;
        for (const ManagerHost& other : site_.lab.managers)
            if (as_built_[other.port].guid == peer.guid && !site_.is_stray(other.port)) given.holders.insert(&other);
    }
}

/// A master takes orders only from the managers that it trusts.
bool Orders::is_due_at(const ManagerHost& master, const GivenOrder& order) const {
    const bool is_held_elsewhere =
        site_.setting.trust != Trust::by_history && std::ranges::any_of(order.holders, &ManagerHost::running);
    const bool is_due = order.holders.contains(&master) || is_held_elsewhere;
    site_.tally["check at rest: an order that another manager acknowledged"] += is_due && order.manager != &master;
    site_.tally["check at rest: an order that the master missed at first"] +=
        is_due && !order.holders.contains(&master);
    return is_due;
}

void Orders::hand_over() {
    std::vector<ManagerHost*> masters = running_managers();
    std::erase_if(masters, [](const ManagerHost* manager) { return !manager->is_master(); });
    const ManagerHost& heir = site_.lab.managers[site_.manager_dice.below(site_.setting.managers)];
    if (masters.empty() || heir.is_master()) return;
    site_.note("order: hand over", heir.log.prefix);
    (*site_.manager_dice.pick(masters))
        ->hand_over({.heir = as_built_[heir.port].guid, .answer = [this](const HandoverOutcome& outcome) {
                         site_.tally["schedule: a handover took place"] += outcome.refusal.empty();
                     }});
}

std::optional<std::string> Orders::reload_unchanged() {
    site_.reload();
    return "";
}

std::optional<std::string> Orders::reload_partition() {
    site_.configuration.partitions[kReloadedKey] = site_.some_hosts();
    site_.reload();
    return "";
}

std::optional<std::string> Orders::reload_engine() {
    std::string& engine = site_.configuration.engine;
    engine = engine == site_.setting.design.engine ? dice_.one_of({"updn", "nue"}) : site_.setting.design.engine;
    site_.reload();
    return engine;
}

/// Only the manager that has set a key remembers it, so with several the first key is the last. A seed for keys
/// per port may be followed by another while all managers run.
std::optional<std::string> Orders::reload_m_key() {
    std::uint64_t& key = site_.configuration.m_key;
    const auto& managers = site_.lab.managers;
    const bool all_run = std::all_of(managers.begin(), managers.begin() + site_.setting.managers,
                                     [](const ManagerHost& manager) { return manager.running(); });
    if (key != 0 && site_.setting.managers > 1 && !(site_.setting.has_keys_per_port && all_run)) return std::nullopt;
    key = key != 0 && dice_.chance(0.3) ? 0 : 1 + dice_.below(1'000'000);
    site_.reload();
    return fmt::format("{:#x}", key);
}

std::optional<std::string> Orders::reload_lmc() {
    unsigned& lmc = site_.configuration.lmc;
    lmc = (lmc + 1 + dice_.below(2)) % 3;
    has_changed_lmc_ = true;
    site_.reload();
    return std::to_string(lmc);
}

std::optional<std::string> Orders::reload_vls() {
    unsigned& code = site_.configuration.max_op_vls;
    const unsigned fewer = site_.setting.design.uses_lanes ? 4 : 2;
    code = code == fewer ? 5 : fewer;
    site_.reload();
    return std::to_string(code);
}

std::optional<std::string> Orders::sweep() {
    for (ManagerHost* manager : running_managers()) (*manager)->sweep();
    return "";
}

std::optional<std::string> Orders::reroute() {
    for (ManagerHost* manager : running_managers()) (*manager)->reroute();
    return "";
}

bool Orders::can_spare(PortRef port) const {
    std::set<PortRef> gone{port};
    gone.insert(ever_drained_.begin(), ever_drained_.end());
    gone.insert(disabled_.begin(), disabled_.end());
    std::vector<NodeId> reached{site_.hosts.front().node};
    for (std::size_t next = 0; next < reached.size(); ++next) {
        for (const PortRef near : as_built_.linked_ports(reached[next])) {
            const PortRef far = as_built_[near].peer;
            if (gone.contains(near) || gone.contains(far) || gone.contains({far.node, 0})) continue;
            if (std::ranges::count(reached, far.node) == 0) reached.push_back(far.node);
        }
    }
    const std::size_t switches_gone = std::ranges::count(gone, 0, &PortRef::number);
    return reached.size() + switches_gone == as_built_.nodes.size();
}

std::string Orders::set_drained(PortRef port, bool is_drained) {
    Order order{.kind = is_drained ? Order::Kind::drain : Order::Kind::undrain, .places = {as_built_.place(port)}};
    order.subject = as_built_.name(port);
    order.is_kept = true;
    if (is_drained) ever_drained_.push_back(port);
    if (const GivenOrder* given = give(order)) drains_.add(port, *given, is_drained, is_drained);
    return order.subject;
}

std::optional<std::string> Orders::drain_link() {
    const PortRef trunk = dice_.pick(site_.trunks);
    if (!can_spare(trunk)) return std::nullopt;
    return set_drained(trunk, true);
}

std::optional<std::string> Orders::drain_switch() {
    const PortRef port{dice_.pick(site_.switches), 0};
    if (!can_spare(port)) return std::nullopt;
    site_.referee.note_drained(port.node);
    return set_drained(port, true);
}

std::optional<std::string> Orders::undrain() {
    if (ever_drained_.empty()) return std::nullopt;
    return set_drained(dice_.pick(ever_drained_), false);
}

std::string Orders::switch_port(Order::Kind kind, PortRef port) {
    Order order{.kind = kind, .places = {as_built_.place(port), as_built_.place(as_built_[port].peer)}};
    order.subject = as_built_.name(port);
    give_to_all(order);
    return order.subject;
}

std::optional<std::string> Orders::disable_port() {
    const PortRef trunk = dice_.pick(site_.trunks);
    if (!can_spare(trunk)) return std::nullopt;
    disabled_.push_back(trunk);
    return switch_port(Order::Kind::disable_port, trunk);
}

std::optional<std::string> Orders::reset_port() {
    return switch_port(Order::Kind::enable_port, dice_.pick(site_.trunks));
}

void Orders::enable_ports() {
    for (const PortRef trunk : disabled_)
        for (const PortRef end : {trunk, as_built_[trunk].peer})
            if (site_.lab.fabric()[end].info[IB_PORT_PHYS_STATE_F] == physical::kDisabled)
                switch_port(Order::Kind::enable_port, end);
}

std::string Orders::edit_partition(std::uint16_t pkey, policy::PartitionEdit edit, const std::vector<PortRef>& hosts,
                                   bool are_members) {
    if (edit.fate != policy::PartitionEdit::Fate::removed) {
        const auto membership = are_members ? std::optional(policy::Membership::full) : std::nullopt;
        for (const PortRef host : hosts) edit.members[as_built_[host].guid] = membership;
    }
    Order order{.kind = Order::Kind::edit_partition, .pkey = policy::partition_of(pkey), .edit = std::move(edit)};
    order.subject = fmt::format("partition {:#x}", pkey);
    // A manager that has never had a partition cannot remove it for the others.
    const bool prevails = !are_members && order.edit.fate == policy::PartitionEdit::Fate::kept;
    if (const GivenOrder* given = give(order))
        for (const PortRef host : hosts) members_.add({host, pkey}, *given, are_members, prevails);
    return order.subject;
}

std::optional<std::string> Orders::add_partition() {
    const std::uint16_t pkey = kFirstAddedKey + added_pkeys_.size();
    added_pkeys_.push_back(pkey);
    const policy::PartitionEdit edit{policy::PartitionEdit::Fate::added, fmt::format("p{:x}", pkey), dice_.chance(0.5)};
    return edit_partition(pkey, edit, site_.some_hosts(), true);
}

std::optional<std::string> Orders::remove_partition() {
    if (added_pkeys_.empty()) return std::nullopt;
    return edit_partition(dice_.pick(added_pkeys_), {policy::PartitionEdit::Fate::removed}, site_.hosts, false);
}

std::optional<std::string> Orders::change_member() {
    const PortRef host = dice_.pick(site_.hosts);
    const bool joins = dice_.chance(0.5);
    const std::string partition = edit_partition(kOrderedKey, {}, {host}, joins);
    return fmt::format("{} {} {}", as_built_.name(host), joins ? "joins" : "leaves", partition);
}

bool Orders::is_configured(PortRef host, std::uint16_t pkey) const {
    const auto& partitions = site_.configuration.partitions;
    return partitions.contains(pkey) && std::ranges::count(partitions.at(pkey), host) > 0;
}

std::vector<std::uint16_t> Orders::pkeys() const {
    std::vector<std::uint16_t> all = added_pkeys_;
    for (const auto& [pkey, members] : site_.configuration.partitions) all.push_back(pkey);
    return all;
}

std::optional<bool> Orders::is_member(const ManagerHost& manager, PortRef host, std::uint16_t pkey) const {
    return members_.value({host, pkey}, is_configured(host, pkey),
                          std::bind_front(&Orders::is_due_at, this, std::cref(manager)));
}

std::optional<bool> Orders::is_drained(const ManagerHost& manager, PortRef port) const {
    return drains_.value(port, false, std::bind_front(&Orders::is_due_at, this, std::cref(manager)));
}

}  // namespace weft::torture
