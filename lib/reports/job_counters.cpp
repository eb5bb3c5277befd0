#include "reports/job_counters.hpp"

#include "base/text.hpp"
#include "perf/link_words.hpp"
#include "reports/link_reports.hpp"

namespace weft::control {
namespace {

/// Only so many links have their errors read round by round.
constexpr std::size_t kMostJobErrorLinks = 200;
constexpr unsigned kMostJobErrorSteps = 500;

struct CableErrors {
    CableEnds cable;
    perf::Counts counts{};
    history::Period period{WallTime::max(), WallTime::min()};

    std::uint64_t total() const { return perf::error_total(counts); }

    void add_steps(const std::vector<history::CounterStep>& steps, const JobLink& link) {
        perf::Counts end{};
        for (const history::CounterStep& step : steps) {
            if (perf::error_total(step.counts) == 0 || !link.was_used_in(step.period)) continue;
            perf::add_errors(end, step.counts);
            period = {std::min(period.since, step.period.since), std::max(period.until, step.period.until)};
        }
        perf::add_link_end(counts, end);
    }
};

/// A link that only went down is among the faults.
void put_worst_first(std::vector<CableErrors>& cables) {
    std::erase_if(cables, [](const CableErrors& each) { return each.total() == each.counts[perf::kLinkDowns]; });
    std::ranges::stable_sort(cables, std::greater(),
                             [](const CableErrors& each) { return perf::severity_of(each.counts); });
}

}  // namespace

Json job_link_ends(const CableEnds& cable, const JobLink& link) {
    constexpr std::size_t kMembersOfEntry = 7;
    Json ends = object_with_room(kMembersOfEntry);
    ends["name"] = link.name;
    ends["from"] = named_place(cable.first, link.node_names[0]);
    ends["to"] = named_place(cable.second, link.node_names[1]);
    return ends;
}

const perf::Counts& JobCounters::counts(Place place) const {
    static constexpr perf::Counts kNothing{};
    const auto found = sums_.ports.find(place);
    return found == sums_.ports.end() ? kNothing : found->second;
}

std::uint64_t JobCounters::bytes_from(Place near, Place far) const {
    const std::uint64_t sent = counts(near)[perf::kSentWords];
    return (sent > 0 ? sent : counts(far)[perf::kReceivedWords]) * perf::kBytesPerWord;
}

Json JobCounters::sent_bytes(const CableEnds& cable) const {
    return {bytes_from(cable.first, cable.second), bytes_from(cable.second, cable.first)};
}

Json JobCounters::wait(const CableEnds& cable) const {
    return {counts(cable.first)[perf::kWait], counts(cable.second)[perf::kWait]};
}

Json JobCounters::traffic() const {
    // A host's port may have had several cables.
    std::map<Place, Place> hosts;
    std::set<Place> switches;
    for (const auto& [cable, link] : course_.links) {
        const std::array ends{cable.first, cable.second};
        for (const unsigned end : {0, 1}) {
            if (link.is_switch.at(end))
                switches.insert(ends.at(end));
            else
                hosts[ends.at(end)] = ends.at(1 - end);
        }
    }
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
    std::uint64_t host_wait = 0;
    std::uint64_t switch_wait = 0;
    for (const auto& [host, far] : hosts) {
        sent += bytes_from(host, far);
        received += bytes_from(far, host);
        host_wait += counts(host)[perf::kWait];
    }
    for (const Place& place : switches) switch_wait += counts(place)[perf::kWait];
    return {{"since", in_seconds(sums_.period.since)},
            {"until", in_seconds(sums_.period.until)},
            {"sent_bytes", sent},
            {"received_bytes", received},
            {"host_wait", host_wait},
            {"switch_wait", switch_wait}};
}

Json JobCounters::errors(const history::Reader& reader, history::Period period) const {
    std::vector<CableErrors> cables;
    for (const auto& [cable, link] : course_.links) {
        CableErrors errors{cable, {}, sums_.error_period};
        for (const Place& end : {cable.first, cable.second}) perf::add_link_end(errors.counts, counts(end));
        if (errors.total() > 0) cables.push_back(errors);
    }
    put_worst_first(cables);
    const std::span worst = std::span(cables).first(std::min(cables.size(), kMostJobErrorLinks));
    std::set<Place> ports;
    for (const CableErrors& each : worst) ports.insert({each.cable.first, each.cable.second});
    std::map<Place, std::vector<history::CounterStep>> steps;
    if (!ports.empty()) steps = reader.series(ports, period, kMostJobErrorSteps);
    for (CableErrors& each : worst) {
        each = {each.cable};
        for (const Place& end : {each.cable.first, each.cable.second})
            each.add_steps(steps[end], course_.links.at(each.cable));
    }
    put_worst_first(cables);

    Json list = Json::array();
    for (const CableErrors& each : cables) {
        Json link = job_link_ends(each.cable, course_.links.at(each.cable));
        link["since"] = in_seconds(each.period.since);
        link["until"] = in_seconds(each.period.until);
        link["text"] = perf::errors_text(each.counts, each.period.until - each.period.since);
        link["counts"] = error_counts_report(each.counts);
        list.push_back(std::move(link));
    }
    return list;
}

}  // namespace weft::control
