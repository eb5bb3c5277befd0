#include "tests/torture/site.hpp"

#include "policy/partitions.hpp"

namespace weft::torture {
namespace {

void add_tenants(Settings& settings, const std::set<Guid>& guids) {
    policy::Partitions partitions = *settings.partitions;
    policy::Partition tenants{"tenants", policy::partition_of(kTenantKey)};
    for (const Guid guid : guids)
        tenants.members.push_back({policy::Member::Kind::port, guid, policy::Membership::full});
    partitions.all.push_back(std::move(tenants));
    std::ranges::sort(partitions.all, {}, &policy::Partition::pkey);
    settings.partitions = std::make_shared<const policy::Partitions>(std::move(partitions));
}

}  // namespace

Site::Site(std::uint64_t seed, const Wishes& wishes, Tally& counts)
    : dice(seed),
      manager_dice(~seed),
      feature_dice(seed << 32),
      setting(choose_setting(seed, wishes, dice)),
      lab(build_fabric(setting, feature_dice), seed),
      tally(counts) {
    log_.prefix = "TORTURE";
    list_hardware();
    configuration = {.engine = setting.design.engine, .lmc = setting.lmc, .m_key = setting.m_key};
    for (const std::uint16_t pkey : {kSteadyKey, kOrderedKey, kReloadedKey})
        configuration.partitions[pkey] = some_hosts();
    for (const PortRef host : hosts) members.join(host, Gid::broadcast(kDefaultPKey));
    for (const PortRef host : some_hosts()) members.join(host, ip_group(1));
    for (const PortRef host : configuration.partitions[kSteadyKey]) members.join(host, Gid::broadcast(kSteadyKey));

    add_managers();
    vary_features();
    if (setting.has_leftovers) lab.network.scramble({.lids = false, .pkeys = false});
    for (const PortRef host : plain_hosts)
        if (dice.chance(0.2)) latecomers.push_back(host);
    for (const PortRef host : latecomers) lab.network.power_off(host.node);
    if (setting.has_sparse_lids) spread_lids();
    for (const NodeId node : switches) lab.network.behaviour(node).needs_top_before_blocks = dice.chance(0.1);
    lab.clock.set_work_time(WorkQueue::urgent, setting.routing_time);
    lab.clock.set_work_time(WorkQueue::routing, 2 * setting.routing_time);
    lab.clock.set_work_time(WorkQueue::advice, 4 * setting.routing_time);
}

/// The managers' timers are on clocks that go before the lab does.
Site::~Site() {
    for (ManagerHost& manager : lab.managers) manager.kill();
}

Action Site::pause_manager() {
    const unsigned number = manager_dice.below(setting.managers);
    ManagerHost& manager = lab.managers[number];
    if (clocks_.empty() || !manager.running()) return [] {};
    note("fault: a manager is paused", manager.log.prefix);
    clocks_[number].pause();
    manager.transport().freeze();
    return [this, number, &manager] {
        note("fault: a manager goes on", manager.log.prefix);
        if (manager.running()) manager.transport().thaw();
        clocks_[number].resume();
    };
}

void Site::list_hardware() {
    const Fabric& fabric = lab.as_built;
    for (NodeId node = 0; node < fabric.nodes.size(); ++node) {
        if (fabric[node].is_switch())
            switches.push_back(node);
        else
            hosts.push_back(fabric.linked_ports(node).front());
        for (const PortRef port : fabric.linked_ports(node)) {
            if (fabric[port].peer < port) continue;
            cables.push_back(port);
            if (fabric.is_trunk(port)) trunks.push_back(port);
        }
    }
}

std::vector<PortRef> Site::some_hosts() {
    std::vector<PortRef> chosen;
    const PortRef certain = dice.pick(hosts);
    for (const PortRef host : hosts)
        if (host == certain || dice.chance(0.4)) chosen.push_back(host);
    return chosen;
}

void Site::add_managers() {
    plain_hosts = hosts;
    while (lab.managers.size() < setting.managers) {
        const PortRef host = dice.pick(plain_hosts);
        std::erase(plain_hosts, host);
        Scheduler* clock = &lab.clock;
        if (setting.managers > 1) clock = &clocks_.emplace_back(lab.clock);
        ManagerHost& manager = lab.managers.emplace_back(lab.network, *clock, host, lab_settings());
        manager.settings.sm_priority = dice.below(3);
    }
    for (ManagerHost& manager : lab.managers) configure(manager);
}

void Site::vary_features() {
    using enum sim::NamedQuirk::Subject;
    if (setting.has_virtual_ports && feature_dice.chance(0.3))
        give_quirk(feature_dice.pick(plain_hosts).node, virtual_ports);
    if (!setting.is_adaptive) return;
    if (feature_dice.chance(0.3)) give_quirk(feature_dice.pick(switches), adaptive_switch);
    if (feature_dice.chance(0.1)) give_quirk(feature_dice.pick(plain_hosts).node, reordering);
    if (feature_dice.chance(0.1)) give_quirk(feature_dice.pick(switches), any);
    if (setting.managers > 1 && feature_dice.chance(0.3))
        static_manager_ = lab.managers[feature_dice.below(setting.managers)].port;
    has_few_groups = std::ranges::any_of(switches, [&](NodeId node) {
        const auto& info = lab.as_built[node].ar_info;
        return info && info->bytes[6] == 0;
    });
}

void Site::give_quirk(NodeId node, sim::NamedQuirk::Subject subject) {
    std::vector<sim::NamedQuirk> quirks;
    for (const sim::NamedQuirk& quirk : sim::all_quirks())
        if (quirk.subject == subject) quirks.push_back(quirk);
    const sim::NamedQuirk& quirk = feature_dice.pick(quirks);
    lab.network.behaviour(node).*quirk.flag = true;
    if (lab.as_built[node].is_switch())
        has_contrary_switch = true;
    else
        has_contrary_adapter = true;
    quirks_text += fmt::format(", {} {}", lab.as_built[node].name(), quirk.name);
    ++tally["schedule: a contrary device"];
}

/// Each latecomer has a block of its own above the rest, so that it raises LinearFDBTop.
void Site::spread_lids() {
    constexpr unsigned kSharedBlocks = 3;
    constexpr unsigned kAlignment = 4;
    std::set<Lid> taken{0};
    std::string guid2lid;
    for (const PortRef port : lab.as_built.end_ports()) {
        const unsigned lateness = std::ranges::find(latecomers, port) - latecomers.begin();
        const bool is_late = lateness < latecomers.size();
        Lid lid = 0;
        while (taken.contains(lid)) {
            const unsigned block = is_late ? kSharedBlocks + lateness : dice.below(kSharedBlocks);
            lid = block * kLidsPerBlock + dice.below(kLidsPerBlock / kAlignment) * kAlignment;
        }
        taken.insert(lid);
        remembered_lids[port] = lid;
        const unsigned count = port.number == 0 ? 1 : 1U << setting.lmc;
        guid2lid += fmt::format("{:#x} {:#x} {:#x}\n\n", lab.as_built[port].guid, lid, lid + count - 1);
    }
    for (ManagerHost& manager : lab.managers) manager.store.files["guid2lid"] = guid2lid;
}

void Site::configure(ManagerHost& manager) const {
    Settings settings = lab_settings({configuration.engine});
    settings.sm_priority = manager.settings.sm_priority;
    settings.qos = setting.design.uses_lanes;
    settings.lmc = configuration.lmc;
    settings.max_op_vls = configuration.max_op_vls;
    settings.m_key = configuration.m_key;
    settings.m_key_per_port = setting.has_keys_per_port && configuration.m_key != 0;
    // Longer than a schedule, so that no port lets a manager in that has lost its key.
    if (setting.has_keys_per_port) settings.m_key_lease_period = 65535;
    settings.m_key_protection_level = configuration.m_key == 0 ? 0 : setting.m_key_protection;
    for (const auto& [pkey, ports] : configuration.partitions) add_partition(settings, lab, pkey, ports);
    settings.virtual_ports = setting.has_virtual_ports;
    if (setting.has_virtual_ports) add_tenants(settings, configuration.tenants);
    settings.adaptive_routing = configuration.adaptive.is_on && manager.port != static_manager_;
    settings.ar_mode = configuration.adaptive.ar_mode;
    settings.shield_mode = configuration.adaptive.shield_mode;
    settings.ar_sl_mask = configuration.adaptive.sl_mask;
    settings.ar_transport_mask = configuration.adaptive.transport_mask;
    if (setting.trust == Trust::by_secret) settings.manager_secret = "what the managers of this site have in common";
    if (setting.trust == Trust::by_list) {
        settings.allowed_sm_guids.emplace();
        for (const PortRef host : hosts)
            if (!is_stray(host)) settings.allowed_sm_guids->push_back(lab.as_built[host].guid);
    }
    manager.settings = std::move(settings);
}

void Site::start_managers() {
    for (ManagerHost& manager : lab.managers) {
        manager.start();
        lab.run_for(1ms * dice.below(20));
    }
}

void Site::reload() {
    for (ManagerHost& manager : lab.managers) {
        if (is_stray(manager.port)) continue;
        configure(manager);
        if (manager.running()) manager.reload();
    }
}

bool Site::is_stray(PortRef manager) const { return std::ranges::count(plain_hosts, manager) > 0; }

void Site::note(const std::string& kind, const std::string& subject) {
    ++tally[kind];
    Event event{event::kDetail.at(Level::verbose)};
    event.text = kind + " " + subject;
    log_.write(event);
}

}  // namespace weft::torture
