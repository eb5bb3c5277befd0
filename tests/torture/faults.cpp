#include "tests/torture/faults.hpp"

namespace weft::torture {

const std::vector<Faults::Kind>& Faults::kinds() {
    static const std::vector<Kind> all{
        {"fault: a cable is cut", 8, &Faults::cut_cable},
        {"fault: some cables return", 3, &Faults::restore_some_cables},
        {"fault: all cables return", 4, &Faults::restore_all_cables},
        {"fault: the fabric splits", 3, &Faults::split},
        {"fault: a switch reboots", 3, &Faults::reboot_switch},
        {"fault: a host reboots", 2, &Faults::reboot_host},
        {"fault: a host leaves", 2, &Faults::switch_host_off},
        {"fault: a host arrives", 4, &Faults::switch_host_on},
        {"fault: a manager stops", 3, &Faults::stop_manager},
        {"fault: a manager starts", 4, &Faults::start_manager},
        {"fault: a stray manager starts", 1, &Faults::start_stray},
        {"fault: a stray manager stops", 4, &Faults::stop_stray},
        {"fault: a device falls silent", 1, &Faults::silence_device},
        {"fault: a device fails all Sets", 1, &Faults::fail_sets},
        {"fault: a switch fails multicast Sets", 1, &Faults::fail_multicast_sets},
        {"fault: sick devices recover", 4, &Faults::cure_devices},
    };
    return all;
}

Faults::Faults(Site& site) : site_(site), dice_(site.dice), lab_(site.lab) {
    for (const Kind& kind : kinds()) site.tally.try_emplace(kind.name);
}

void Faults::disturb_wire() {
    if (site_.setting.is_lossy)
        lab_.network.conditions() = {.loss = 0.02,
                                     .repeat = 0.01,
                                     .delay = 0.002,
                                     .reorder = 0.05,
                                     .trap_loss = dice_.chance(0.2) ? 1 : 0.1,
                                     .missing_timeout_notice = 0.2};
    lab_.network.conditions().training_time = dice_.one_of<Duration>({2ms, 1500ms});
}

void Faults::play_one() {
    std::vector<const Kind*> lots;
    for (const Kind& kind : kinds()) lots.insert(lots.end(), kind.weight, &kind);
    for (;;) {
        const Kind& kind = *dice_.pick(lots);
        const std::optional<std::string> subject = (this->*kind.play)();
        if (subject) return site_.note(kind.name, *subject);
    }
}

void Faults::heal() {
    restore_cables(1);
    for (const PortRef host : site_.hosts)
        if (!site_.is_stray(host) || dice_.chance(0.7)) lab_.network.power_on(host.node);
    lab_.run_for(3s);
    site_.referee.catch_up();
    lab_.network.conditions() = {};
    cure_devices();
    stop_stray();
    if (std::ranges::none_of(lab_.managers, &ManagerHost::running)) site_.any_manager().start();
}

std::optional<std::string> Faults::cut_cable() {
    const PortRef cable = dice_.pick(site_.cables);
    if (!lab_.fabric()[cable].peer) return std::nullopt;
    lab_.network.cut(cable);
    return lab_.as_built.name(cable);
}

std::optional<std::string> Faults::restore_some_cables() { return restore_cables(0.5); }

std::optional<std::string> Faults::restore_all_cables() { return restore_cables(1); }

std::optional<std::string> Faults::restore_cables(double share) {
    std::vector<std::string> names;
    for (const PortRef cable : site_.cables) {
        if (lab_.fabric()[cable].peer || !dice_.chance(share)) continue;
        lab_.restore(cable);
        names.push_back(lab_.as_built.name(cable));
    }
    if (names.empty()) return std::nullopt;
    return join(names, ", ");
}

std::optional<std::string> Faults::split() {
    const NodeId border = site_.switches[1 + dice_.below(site_.switches.size() - 1)];
    for (const PortRef cable : site_.trunks)
        if ((cable.node < border) != (lab_.as_built[cable].peer.node < border)) lab_.network.cut(cable);
    return "before " + lab_.as_built[border].name();
}

std::optional<std::string> Faults::reboot_switch() {
    const NodeId node = dice_.pick(site_.switches);
    lab_.network.reboot(node);
    return lab_.as_built[node].name();
}

std::optional<std::string> Faults::reboot_host() {
    const NodeId node = dice_.pick(site_.hosts).node;
    if (!lab_.network.is_powered(node)) return std::nullopt;
    lab_.network.reboot(node);
    return lab_.as_built[node].name();
}

std::optional<std::string> Faults::switch_host_off() {
    const NodeId node = dice_.pick(site_.hosts).node;
    if (!lab_.network.is_powered(node)) return std::nullopt;
    lab_.network.power_off(node);
    return lab_.as_built[node].name();
}

std::optional<std::string> Faults::switch_host_on() {
    std::vector<PortRef> off = site_.hosts;
    std::erase_if(off, [&](PortRef host) { return lab_.network.is_powered(host.node); });
    if (off.empty()) return std::nullopt;
    const NodeId node = dice_.pick(off).node;
    lab_.network.power_on(node);
    return lab_.as_built[node].name();
}

std::optional<std::string> Faults::stop_manager() {
    ManagerHost& manager = site_.any_manager();
    if (!manager.running()) return std::nullopt;
    if (dice_.chance(0.3))
        manager.stop();
    else
        manager.kill();
    return manager.log.prefix;
}

/// One that is running is killed first.
std::optional<std::string> Faults::start_manager() {
    ManagerHost& manager = site_.any_manager();
    if (!lab_.network.is_powered(manager.port.node)) return std::nullopt;
    manager.start();
    return manager.log.prefix;
}

/// It knows nothing of the site but its LMC, routes in its own way and opens the partitions.
std::optional<std::string> Faults::start_stray() {
    const PortRef host = dice_.pick(site_.plain_hosts);
    if (lab_.managers.size() > site_.setting.managers || !lab_.network.is_powered(host.node)) return std::nullopt;
    Settings settings = lab_settings({"nue"});
    settings.qos = site_.setting.design.uses_lanes;
    settings.lmc = site_.configuration.lmc;
    settings.partitions = std::make_shared<const policy::Partitions>(policy::Partitions::open());
    settings.sm_priority = dice_.one_of({0, 15});
    settings.ignore_other_sm = dice_.chance(0.6);
    ManagerHost& stray = lab_.managers.emplace_back(lab_.network, lab_.clock, host, settings);
    stray.start();
    return stray.log.prefix + (settings.ignore_other_sm ? ", which ignores the others" : "");
}

std::optional<std::string> Faults::stop_stray() {
    ManagerHost& last = lab_.managers.back();
    if (!site_.is_stray(last.port) || !last.running()) return std::nullopt;
    last.kill();
    return last.log.prefix;
}

NodeId Faults::any_device() { return dice_.chance(0.7) ? dice_.pick(site_.switches) : dice_.pick(site_.hosts).node; }

std::optional<std::string> Faults::silence_device() {
    const NodeId node = any_device();
    sick_.insert(node);
    lab_.network.behaviour(node).silent = true;
    return lab_.as_built[node].name();
}

std::optional<std::string> Faults::fail_sets() {
    using sim::Behaviour;
    const NodeId node = any_device();
    sick_.insert(node);
    const auto way = dice_.one_of({&Behaviour::refuses_sets, &Behaviour::ignores_sets, &Behaviour::forgets_sets});
    lab_.network.behaviour(node).*way = true;
    return lab_.as_built[node].name();
}

std::optional<std::string> Faults::fail_multicast_sets() {
    using sim::MftFault;
    const NodeId node = dice_.pick(site_.switches);
    sick_.insert(node);
    lab_.network.behaviour(node).mft_fault = dice_.one_of({MftFault::refuses, MftFault::loses, MftFault::forgets});
    return lab_.as_built[node].name();
}

std::optional<std::string> Faults::cure_devices() {
    if (sick_.empty()) return std::nullopt;
    for (const NodeId node : sick_) {
        sim::Behaviour& device = lab_.network.behaviour(node);
        site_.had_sick_switch |= lab_.as_built[node].is_switch();
        // No manager can tell that a host has forgotten ClientReregister.
        if (device.forgets_sets) site_.members.rejoin({node, 1});
        const sim::Quirks quirks = device;
        device = {.needs_top_before_blocks = device.needs_top_before_blocks};
        static_cast<sim::Quirks&>(device) = quirks;
    }
    sick_.clear();
    return "";
}

}  // namespace weft::torture
