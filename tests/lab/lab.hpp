// Real managers on a simulated fabric, in virtual time.
#pragma once

#include <deque>
#include <map>

#include "manager/manager.hpp"
#include "sim/sim_transport.hpp"
#include "sim/virtual_clock.hpp"
#include "state/memory_files.hpp"

namespace weft {

class MemoryLog final : public EventSink {
public:
    explicit MemoryLog(const Scheduler& clock) : clock_(clock) {}
    bool wants(Level level) const override { return level != Level::debug; }
    /// Also prints the line if WEFT_TEST_LOG is set.
    void write(const Event& event) override;
    std::size_t count(std::string_view wanted) const;

    std::string prefix;
    /// Without the verbose lines.
    std::string text;
    std::vector<Event> events;
    /// May be empty.
    std::function<void(const Event&)> on_event;

private:
    const Scheduler& clock_;
};

class FillableFiles final : public MemoryFiles {
public:
    void update(const std::string& name, const Edit& edit) override;

    bool is_full = false;
};

/// The default settings, with the engines found in the build tree.
Settings lab_settings(std::vector<std::string> engines = {"ftree", "updn"});

/// A host with weftd on it. Its files and log outlive the process.
class ManagerHost {
public:
    ManagerHost(sim::Network& network, Scheduler& clock, PortRef where, Settings initial);

    void start();
    /// As SIGTERM does.
    void stop();
    void kill();
    bool running() const { return manager_.has_value(); }
    Manager* operator->() { return &*manager_; }
    const Manager* operator->() const { return &*manager_; }
    sim::SimTransport& transport() { return *transport_; }
    bool is_master() const { return running() && manager_->status().state == SmState::master; }
    void reload();

    const PortRef port;
    Settings settings;
    MemoryLog log;
    FillableFiles store;
    /// After each change of the manager, and before it stops or is killed. Both may be empty.
    Action on_change;
    Action on_end;

private:
    sim::Network& network_;
    Scheduler& clock_;
    std::optional<sim::SimTransport> transport_;
    std::optional<Manager> manager_;
};

class Lab {
public:
    explicit Lab(Fabric fabric, std::uint64_t seed = 1);
    /// From a generator or file.
    explicit Lab(const std::string& topology, std::uint64_t seed = 1);

    /// Not yet started. An empty name stands for the topology's own place for a manager.
    ManagerHost& add_manager(std::string_view host = "", Settings settings = lab_settings());
    ManagerHost& start_manager(std::string_view host = "", Settings settings = lab_settings());
    /// Starts a manager and runs until it has done its work.
    ManagerHost& bring_up(Settings settings = lab_settings());
    /// Until no link is training and no manager has swept for half a second. Throws if that never happens.
    void run_until_quiet();
    void run_for(Duration length) { clock.run_for(length); }

    const Fabric& fabric() const { return network.fabric(); }
    NodeId node(std::string_view name) const { return names_.at(std::string(name)); }
    PortRef port(std::string_view name, unsigned number) const {
        return {node(name), static_cast<std::uint8_t>(number)};
    }
    /// A switch's port 0, or a host's first cabled port.
    PortRef end_port(std::string_view name) const;
    Lid lid(std::string_view name) const { return fabric()[end_port(name)].lid(); }
    sim::Behaviour& behaviour(std::string_view name) { return network.behaviour(node(name)); }
    void cut(std::string_view name, unsigned number) { network.cut(port(name, number)); }
    /// Puts back the cable that this port had at first.
    void restore(PortRef end) { network.plug(end, as_built[end].peer); }
    void restore(std::string_view name, unsigned number) { restore(port(name, number)); }
    sim::DeviceCounters counters() const { return network.total_counters(); }

    /// What is wrong with the devices, apart from those named; empty if nothing is.
    std::string faults(const std::vector<std::string_view>& excused = {}) const;

    const Fabric as_built;
    sim::VirtualClock clock;
    sim::Network network;
    std::deque<ManagerHost> managers;

private:
    /// By the first word of the description.
    std::map<std::string, NodeId> names_;
};

}  // namespace weft
