#include "manager/m_key_gate.hpp"

namespace weft {
namespace {

/// A slow disk must not hold up the rest of a sweep.
constexpr auto kLongestWaitForDisk = 1s;
constexpr auto kDiskPollInterval = 1ms;
constexpr auto kKeyCheckInterval = 1s;

}  // namespace

TaskFor<bool> MKeyGate::prepare(KeySeed seed, std::vector<NodeId> nodes) {
    const bool has_changes = has_ports_to_change(seed, nodes);
    if (!has_changes || seed != seed_) open();
    if (!has_changes) co_return true;
    seed_ = seed;
    const bool has_news = services_.state.keys().remember(services_.context.fabric, seed, nodes);
    if (!problem_.empty()) co_return false;
    if (has_news) co_await await_disk();
    // A common key is in the configuration itself, and a broken disk must not leave the ports unprotected.
    if (!seed.is_per_port) co_return true;
    const std::string obstacle = co_await find_obstacle(seed);
    if (obstacle.empty()) co_return true;
    hold_back(obstacle);
    co_return false;
}

bool MKeyGate::has_ports_to_change(const KeySeed& seed, const std::vector<NodeId>& nodes) const {
    const Fabric& fabric = services_.context.fabric;
    return std::ranges::any_of(fabric.end_ports(nodes), [&](PortRef port) {
        return fabric[port].known && held_m_key(fabric[port]) != seed.key_for(fabric[port].guid);
    });
}

Task MKeyGate::await_disk() {
    Scheduler& scheduler = services_.context.scheduler;
    const Time deadline = scheduler.now() + kLongestWaitForDisk;
    while (services_.state.store().is_busy() && scheduler.now() < deadline) {
        Pause pause(scheduler, kDiskPollInterval);
        co_await pause;
    }
}

TaskFor<std::string> MKeyGate::find_obstacle(KeySeed seed) {
    if (!services_.state.keys().has_stored_seeds()) co_return "their seed is not on disk yet; check the cache folder";
    std::string obstacle = co_await ask_managers(seed);
    co_return obstacle;
}

/// Each is shown the key that its own port is to get, which tells it nothing that it would not learn anyway.
TaskFor<std::string> MKeyGate::ask_managers(KeySeed seed) {
    const Fabric& fabric = services_.context.fabric;
    const bool has_secret = !services_.context.settings->manager_secret.empty();
    std::set<Guid> managers;
    for (const PeerManager& peer : services_.election.peers()) {
        const bool lacks_secret = has_secret && peer.answers && !services_.replication.is_proven(peer.guid);
        if (!lacks_secret && !services_.context.settings->excludes_manager(peer.guid)) managers.insert(peer.guid);
    }

    std::set<std::string> unable;
    Batch batch(services_.context.smps);
    for (const PortRef port : fabric.end_ports()) {
        if (!managers.contains(fabric[port].guid)) continue;
        Target target = target_of(fabric, port);
        target.m_key = seed.key_for(fabric[port].guid);
        batch.get(target, SmpAttribute::sm_info, 0, [&unable, name = fabric.name(port)](const Reply& reply) {
            if (!reply.ok() || !SmInfo::decode(reply.data, SmInfoIn::reply).derives_m_key) unable.insert(name);
        });
    }
    co_await batch.done();
    if (unable.empty()) co_return "";
    co_return fmt::format(
        "the manager on {} could not derive them after a takeover; give it the same m_key and m_key_per_port, stop "
        "it, or leave it out of allowed_sm_guids",
        *unable.begin());
}

void MKeyGate::hold_back(const std::string& obstacle) {
    const std::string problem = "ports do not get their new M_Keys, as " + obstacle;
    if (problem != problem_) services_.context.events.emit(event::kConfigurationProblem, "{}", problem);
    problem_ = problem;
    retry_.start(kKeyCheckInterval, [this] {
        check_ = check_again();
        check_.start();
    });
}

/// It runs beside the sweeps, so that a manager that does not answer delays none of them again.
Task MKeyGate::check_again() {
    const std::string obstacle = co_await find_obstacle(seed_);
    if (!obstacle.empty()) co_return hold_back(obstacle);
    problem_.clear();
    services_.queue.request(Depth::poll, {Reason::replan});
}

void MKeyGate::open() {
    problem_.clear();
    retry_.stop();
    check_ = {};
}

}  // namespace weft
