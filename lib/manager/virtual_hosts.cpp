#include "manager/virtual_hosts.hpp"

namespace weft {
namespace {

constexpr auto kTrapCost = 1s;
constexpr unsigned kTrapBurst = 16;
constexpr auto kFirstHostRest = 500ms;
constexpr unsigned kMostRestDoublings = 9;
constexpr auto kFirstRefusal = 30s;
constexpr unsigned kMostRefusalDoublings = 10;
constexpr unsigned kRestPerDelay = 9;
/// With `sweep_interval 0` nothing may go on for ever.
constexpr unsigned kMostUnpromptedReadings = 6;
constexpr std::size_t kMostHostsNamed = 4;
/// So that another port is the first on trial.
constexpr auto kOwnPortDelay = 50ms;

}  // namespace

VirtualHosts::Host VirtualHosts::find(const Place& place) const {
    const auto found = hosts_.find(place);
    return found == hosts_.end() ? nullptr : found->second;
}

void VirtualHosts::add(PortRef port) {
    const auto host = std::make_shared<VirtualHost>(VirtualHost{context_.place(port), context_.fabric[port].guid});
    if (port == context_.fabric.local) host->rests_until = context_.scheduler.now() + kOwnPortDelay;
    hosts_[host->place] = host;
}

void VirtualHosts::remove(const Place& place) {
    hosts_.erase(place);
    trial_.leave(place);
}

void VirtualHosts::invite(const Place& place) {
    if (const Host host = find(place)) request(*host, {});
}

void VirtualHosts::request(VirtualHost& host, const VirtualScope& scope) {
    const bool is_scheduled = host.wanted.has_value();
    if (!is_scheduled) host.wanted.emplace();
    host.wanted->add(scope);
    if (!is_scheduled && !host.is_being_read) schedule(host);
}

void VirtualHosts::request_sparingly(VirtualHost& host, const VirtualScope& scope) {
    if (!host.wanted) {
        host.trap_debt = std::max(host.trap_debt, context_.scheduler.now()) + kTrapCost;
        host.rests_until = std::max(host.rests_until, host.trap_debt - kTrapCost * kTrapBurst);
    }
    request(host, scope);
}

void VirtualHosts::schedule(const VirtualHost& host) {
    const auto entry = due_.emplace(std::max(host.rests_until, context_.scheduler.now()), host.place).first;
    if (entry == due_.begin() || !timer_.running()) set_timer();
}

void VirtualHosts::set_timer() {
    if (!due_.empty()) timer_.start(std::max(due_.begin()->first - context_.scheduler.now(), Duration{}), on_due_);
}

VirtualHosts::Host VirtualHosts::take_due() {
    while (has_due()) {
        Host host = find(due_.extract(due_.begin()).value().second);
        if (!host || !host->wanted || host->is_being_read) continue;
        if (host->rests_until > context_.scheduler.now()) {
            schedule(*host);
            continue;
        }
        host->is_being_read = true;
        return host;
    }
    set_timer();
    return nullptr;
}

void VirtualHosts::end_reading(VirtualHost& host) {
    host.is_being_read = false;
    if (host.wanted) schedule(host);
}

void VirtualHosts::note_failure(VirtualHost& host, const std::string& problem) {
    host.rests_until = context_.scheduler.now() + kFirstHostRest * (1U << std::min(host.failures, kMostRestDoublings));
    ++host.failures;
    if (context_.settings->sweep_interval != 0 || host.failures <= kMostUnpromptedReadings)
        request(host, {VirtualDepth::starting});
    if (problem.empty() || host.is_refused || problem == host.problem) return;
    host.problem = problem;
    context_.events.emit(event::kVirtualPort.at(Level::warning).on(host.place), "{}", sentence(host));
}

void VirtualHosts::note_delay(VirtualHost& host, Duration delay) {
    if (delay > PortLine::prompt(*context_.settings).patience / 2)
        host.rests_until = std::max(host.rests_until, context_.scheduler.now() + delay * kRestPerDelay);
}

void VirtualHosts::note_success(VirtualHost& host) {
    host.failures = 0;
    if (!host.is_refused) host.problem.clear();
}

void VirtualHosts::refuse(VirtualHost& host, const std::string& problem) {
    trial_.fail(host.place);
    if (host.is_refused) return;
    host.is_refused = true;
    host.refused_until =
        context_.scheduler.now() + kFirstRefusal * (1U << std::min(host.refusals, kMostRefusalDoublings));
    ++host.refusals;
    host.problem = problem;
    context_.events.emit(event::kVirtualPort.at(Level::error).on(host.place), "{}", sentence(host));
}

void VirtualHosts::forgive(VirtualHost& host) {
    host.is_refused = false;
    host.failures = 0;
    host.rests_until = {};
    host.is_unfinished = true;
    host.wanted.reset();
    request(host, {VirtualDepth::everything});
}

void VirtualHosts::forgive_all() {
    for (const auto& [place, host] : hosts_)
        if (host->is_refused || host->failures > 0) forgive(*host);
}

std::string VirtualHosts::sentence(const VirtualHost& host) const {
    const PortRef port = context_.fabric.port_at(host.place);
    if (!port) return {};
    return fmt::format("{} {}, so {}", context_.fabric.name(port), host.problem,
                       host.is_refused ? "that is undone, and its virtual ports are not set up; report this, and try "
                                         "again with weftctl sweep"
                                       : "its virtual ports stay as they are for now");
}

std::vector<Problem> VirtualHosts::problems() const {
    std::vector<Problem> all;
    std::size_t count = 0;
    for (const auto& [place, host] : hosts_)
        if (!host->problem.empty() && ++count <= kMostHostsNamed)
            all.push_back({"virtual_port_problem", sentence(*host), {place.first}});
    if (count > kMostHostsNamed)
        all.emplace_back(FindingCode("virtual_port_problem"),
                         fmt::format("{} more ports have trouble with their virtual ports", count - kMostHostsNamed));
    return all;
}

}  // namespace weft
