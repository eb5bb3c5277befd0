#include "manager/counter_watch.hpp"

#include "model/lookup.hpp"
#include "plan/redundancy.hpp"

namespace weft {
namespace {
constexpr std::size_t kMostLinksNamed = 16;
}  // namespace

void CounterWatch::end_round() {
    review();
    services_.changed();
}

void CounterWatch::review() {
    const auto snapshot = services_.publisher.snapshot();
    if (!snapshot) return;
    const Fabric& fabric = snapshot->fabric();
    const perf::Readings& all = *readings();
    const perf::Round& round = all.history.empty() ? all.found : *all.history.back();
    const std::vector<perf::LinkErrors> links = perf::errors_by_link(fabric, round);
    const std::size_t named = services_.context.settings->perfmgr_log_errors ? kMostLinksNamed : 0;
    for (const perf::LinkErrors& link : std::span(links).first(std::min(links.size(), named))) {
        services_.context.events.emit(event::kLinkErrors.on(fabric.place(link.port), peer_place(fabric, link.port)),
                                      "{}; {}", perf::link_name(*snapshot, link.port),
                                      perf::errors_text(link.counts, round.length));
    }
    if (all.history.empty()) return;
    report_congestion(fabric, round.length);
    drain_worst_link(links, round.length);
}

void CounterWatch::report_congestion(const Fabric& fabric, Duration round) {
    const Settings& settings = *services_.context.settings;
    if (!settings.perfmgr_xmit_wait_log) return;
    std::size_t named = 0;
    for (const auto& [place, reading] : readings()->ports) {
        const double wait = reading.wait_per_second * in_seconds(round);
        const PortRef port = fabric.port_at(place);
        if (wait <= settings.perfmgr_xmit_wait_threshold || !port) continue;
        services_.context.events.emit(event::kLinkCongested.on(place, peer_place(fabric, port)),
                                      "{} is congested; XmitWait rose by {:.0f}", fabric.name(port), wait);
        ++named;
        if (named == kMostLinksNamed) return;
    }
}

/// One link in a round, so that a cause that many share does not empty the fabric at once.
void CounterWatch::drain_worst_link(const std::vector<perf::LinkErrors>& links, Duration round) {
    const Snapshot& snapshot = *services_.publisher.snapshot();
    const Fabric& fabric = snapshot.fabric();
    const auto limit = services_.context.settings->drain_error_rate;
    const std::set<Place>& drained = services_.state.steering()->drained;
    for (const perf::LinkErrors& link : links) {
        const double per_minute = static_cast<double>(perf::cable_errors(link.counts)) * 60 / in_seconds(round);
        if (limit == 0 || per_minute <= limit) return;
        // Pulling a cable makes errors too, and those before it may be another cable's.
        if (link.counts[perf::kLinkDowns] > 0) continue;
        const std::vector<Place> places = places_of(fabric, link.port);
        const bool is_drained = drained.contains(places.front()) || drained.contains(places.back());
        if (!fabric.is_trunk(link.port) || is_drained || !hosts_cut_off(fabric, drained, places).empty()) continue;
        const std::string subject = perf::link_name(snapshot, link.port) + ", which has passed drain_error_rate";
        services_.policy.steer({Order::Kind::drain, {places.front()}, subject}, true);
        return services_.queue.request(Depth::poll, {Reason::replan});
    }
}

}  // namespace weft
