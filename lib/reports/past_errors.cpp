#include "reports/link_reports.hpp"
#include "reports/past_links.hpp"
#include "reports/past_status.hpp"

namespace weft::control {
namespace {

/// Each search reads records of the whole fabric. One finds all the cables that died together.
constexpr unsigned kMostSearchesForDead = 8;
/// For the times of errors: of all ports together, and of each.
constexpr std::size_t kMostStepsInAll = 400000;
constexpr std::size_t kMostStepsEach = 2000;

struct FaultyLink {
    Json entry;
    std::vector<Place> ends;
    perf::Counts counts;
};

/// Sorts the errors of ports into links, each by a fabric that has it.
class FaultyLinks {
public:
    FaultyLinks(const history::CounterSums& sums, const Status& end) : end_(end) {
        left_.length = sums.error_period.until - sums.error_period.since;
        for (const auto& [place, counts] : sums.ports)
            if (perf::error_total(counts) > 0) left_.errors.emplace(place, counts);
        take_linked_in(end, false);
        take_dead();
        for (const auto& [place, counts] : left_.errors) add_lone_port(place, counts);
        std::ranges::stable_sort(links, std::greater(),
                                 [](const FaultyLink& link) { return perf::severity_of(link.counts); });
    }

    /// The worst first.
    std::vector<FaultyLink> links;

private:
    void take_linked_in(const Status& status, bool are_dead) {
        if (!status.snapshot) return;
        const Fabric& fabric = status.snapshot->fabric();
        perf::Round linked{left_.length};
        for (const auto& [place, counts] : left_.errors)
            if (const PortRef port = fabric.port_at(place); port && fabric[port].peer)
                linked.errors.emplace(place, counts);
        for (const auto& [place, counts] : linked.errors) left_.errors.erase(place);
        for (const perf::LinkErrors& link : perf::errors_by_link(fabric, linked)) {
            Json entry = link_errors_report(status, link, left_.length);
            entry["dead"] = are_dead;
            links.push_back(
                {std::move(entry), {fabric.place(link.port), fabric.place(fabric[link.port].peer)}, link.counts});
        }
    }

    void take_dead() {
        auto next = left_.errors.begin();
        for (unsigned search = 0; search < kMostSearchesForDead && next != left_.errors.end(); ++search) {
            const Place place = next->first;
            if (const auto sighting = last_sighting(end_, fmt::format("{}:{}", guid_text(place.first), place.second)))
                take_linked_in(sighting->status, true);
            next = left_.errors.upper_bound(place);
        }
    }

    void add_lone_port(Place place, const perf::Counts& counts) {
        const Json from = remembered_end(end_, place);
        Json entry{{"name", fmt::format("{} port {}", from.at("name").get<std::string>(), place.second)},
                   {"from", from},
                   {"to", nullptr},
                   {"text", perf::errors_text(counts, left_.length)},
                   {"counts", error_counts_report(counts)},
                   {"in_last_round", false},
                   {"drained", false},
                   {"dead", true}};
        links.push_back({std::move(entry), {place}, counts});
    }

    const Status& end_;
    perf::Round left_;
};

void add_error_times(std::vector<FaultyLink>& links, const history::Reader& reader, history::Period period) {
    std::set<Place> ports;
    for (const FaultyLink& link : links) ports.insert(link.ends.begin(), link.ends.end());
    if (ports.empty()) return;
    auto series =
        reader.series(ports, period, std::clamp<std::size_t>(kMostStepsInAll / ports.size(), 1, kMostStepsEach));
    for (FaultyLink& link : links) {
        std::optional<WallTime> began;
        std::optional<WallTime> ended;
        for (const Place& end : link.ends) {
            for (const history::CounterStep& step : series[end]) {
                if (perf::error_total(step.counts) == 0) continue;
                began = std::min(began.value_or(WallTime::max()), step.period.since);
                ended = std::max(ended.value_or(WallTime::min()), step.period.until);
            }
        }
        link.entry["began"] = time_or_null(began);
        link.entry["ended"] = time_or_null(ended);
    }
}

}  // namespace

Json errors_in_period_report(const Request& request) {
    const history::Reader& reader = request.history();
    const history::Period period = request.period();
    if (period.since > request.status.time) fail("{} is in the future", zoned_date_text(period.since));
    const Status end = status_at_end(request);
    const std::optional<history::CounterSums> sums = reader.sums(period);
    if (!sums)
        fail("no counters are recorded for that period{}",
             request.status.settings->perfmgr ? "; only a master reads them" : "; set perfmgr TRUE, and reload weftd");
    FaultyLinks faulty(*sums, end);
    add_error_times(faulty.links, reader, period);
    Json links = Json::array();
    for (FaultyLink& link : faulty.links) links.push_back(std::move(link.entry));
    Json notes = Json::array();
    if (const std::string gaps = recording_gaps(reader, period); !gaps.empty())
        notes.push_back(gaps + " Errors of that time are not counted.");
    return {{"seconds", in_seconds(sums->error_period.until) - in_seconds(sums->error_period.since)},
            {"since", in_seconds(sums->error_period.since)},
            {"until", in_seconds(sums->error_period.until)},
            {"silent_devices", end.counters ? end.counters->silent_devices : 0},
            {"links", std::move(links)},
            {"earlier", Json::array()},
            {"notes", std::move(notes)}};
}

}  // namespace weft::control
