#include "tests/lab/lab.hpp"

#include <cstdio>

#include "plan/router_settings.hpp"
#include "tests/lab/virtual_inspection.hpp"
#include "topology/topology.hpp"

namespace weft {

void MemoryLog::write(const Event& event) {
    static const bool echoes = std::getenv("WEFT_TEST_LOG") != nullptr;
    if (echoes) fmt::print("{:10.4f} {}: {}\n", in_seconds(clock_.now()), prefix, event.text);
    if (event.kind.level == Level::verbose) return;
    text.append(event.text).append("\n");
    events.push_back(event);
    if (on_event) on_event(event);
}

std::size_t MemoryLog::count(std::string_view wanted) const {
    return std::ranges::count_if(split(text, "\n"),
                                 [&](std::string_view line) { return line.find(wanted) != std::string_view::npos; });
}

void FillableFiles::update(const std::string& name, const Edit& edit) {
    if (is_full) fail("{}: No space left on device", name);
    MemoryFiles::update(name, edit);
}

Settings lab_settings(std::vector<std::string> engines) {
    Settings settings;
    settings.routing = {std::move(engines), {WEFT_PLUGIN_DIR}, {}};
    return settings;
}

ManagerHost::ManagerHost(sim::Network& network, Scheduler& clock, PortRef where, Settings initial)
    : port(where), settings(std::move(initial)), log(clock), network_(network), clock_(clock) {
    log.prefix = network.fabric()[where.node].name();
}

void ManagerHost::start() {
    kill();
    transport_.emplace(network_, port);
    const Action follow = [this] {
        if (on_change)
            clock_.post([this] {
                if (on_change) on_change();
            });
    };
    manager_.emplace(Environment{*transport_, clock_, clock_, log, store, follow}, settings);
}

void ManagerHost::reload() { manager_->reload(settings, load_engines(settings)); }

void ManagerHost::stop() {
    manager_->finish();
    kill();
}

void ManagerHost::kill() {
    if (manager_ && on_end) on_end();
    manager_.reset();
    transport_.reset();
}

Lab::Lab(Fabric fabric, std::uint64_t seed) : as_built(std::move(fabric)), network(as_built, clock, seed) {
    for (NodeId id = 0; id < as_built.nodes.size(); ++id) {
        const std::string name = as_built[id].name();
        names_.emplace(name.substr(0, name.find(' ')), id);
    }
}

Lab::Lab(const std::string& topology, std::uint64_t seed) : Lab(load_topology(topology), seed) {}

PortRef Lab::end_port(std::string_view name) const {
    return as_built[node(name)].is_switch() ? port(name, 0) : as_built.linked_ports(node(name)).at(0);
}

ManagerHost& Lab::add_manager(std::string_view host, Settings settings) {
    return managers.emplace_back(network, clock, host.empty() ? as_built.local : end_port(host), std::move(settings));
}

ManagerHost& Lab::start_manager(std::string_view host, Settings settings) {
    ManagerHost& manager = add_manager(host, std::move(settings));
    manager.start();
    return manager;
}

ManagerHost& Lab::bring_up(Settings settings) {
    ManagerHost& manager = start_manager("", std::move(settings));
    run_until_quiet();
    return manager;
}

void Lab::run_until_quiet() {
    const auto is_busy = [this] {
        return network.training() ||
               std::ranges::any_of(managers, [](const ManagerHost& host) { return host.running() && !host->idle(); });
    };
    const Time limit = clock.now() + 10min;
    do {
        if (!clock.run_until([&] { return !is_busy(); }, 5min) || clock.now() > limit) fail("the lab never fell quiet");
    } while (clock.run_until(is_busy, 500ms));
}

std::string Lab::faults(const std::vector<std::string_view>& excused) const {
    const auto master = std::ranges::find_if(managers, &ManagerHost::is_master);
    const ManagerHost& judge = master == managers.end() ? managers.front() : *master;
    std::set<NodeId> left_out;
    for (const std::string_view name : excused) left_out.insert(node(name));
    const Inspection inspection(network, judge.port, left_out);
    const auto snapshot = judge.running() ? judge->status().snapshot : nullptr;
    std::string faults = inspection.all_faults(sls_of(network, snapshot ? snapshot->tables() : nullptr));
    if (judge.settings.enable_ar_by_device_cap) faults += inspection.untold_reordering();
    if (judge.settings.runs_virtual_ports()) faults += bad_virtual_ports(network, inspection);
    return faults;
}

}  // namespace weft
