#include "reports/outages.hpp"

#include "model/hardware.hpp"
#include "reports/past_status.hpp"

namespace weft::control {
namespace {

constexpr std::size_t kMostLinkEvents = 200000;
/// Each reads a record of the whole fabric, and finds all the cables that came back together.
constexpr unsigned kMostSearchesForStarts = 8;

bool is_still_out(const CableOutages& cable) { return !cable.outages.empty() && !cable.outages.back().until; }

/// A summary of repeats has the time of the minute's end, and not that of a change.
bool tells_of_one_change(const history::StoredEvent& event) {
    return event.ports[0] != 0 && std::ranges::count(event.fields, "repeats", &EventFields::value_type::first) == 0;
}

std::string cable_name(const CableEnds& ends, const std::string& near, const std::string& far) {
    return fmt::format("{} port {} <-> {} port {}", near, ends.first.second, far, ends.second.second);
}

void note_link_event(std::map<CableEnds, CableOutages>& cables, const history::StoredEvent& event, const Status& end) {
    const CableEnds ends{{event.guids[0], event.ports[0]}, {event.guids[1], event.ports[1]}};
    CableOutages& cable = cables[ordered_ends(ends.first, ends.second)];
    cable.name = cable_name(ends, name_in_event(event, 0, end), name_in_event(event, 1, end));
    if (event.kind == event::kLinkDown.name) {
        if (!is_still_out(cable)) cable.outages.push_back({event.time, std::nullopt});
    } else if (is_still_out(cable)) {
        cable.outages.back().until = event.time;
    } else {
        cable.outages.push_back({std::nullopt, event.time});
    }
}

void add_missing_cables(std::map<CableEnds, CableOutages>& cables, const Status& end, std::optional<Guid> node) {
    if (!end.hardware) return;
    for (const auto& [near, seen] : end.hardware->cables) {
        if (!seen.gone || (node && node != near.first && node != seen.far.first)) continue;
        CableOutages& cable = cables[ordered_ends(near, seen.far)];
        if (cable.name.empty())
            cable.name =
                cable_name({near, seen.far}, remembered_name(end, near.first), remembered_name(end, seen.far.first));
        if (!is_still_out(cable)) cable.outages.push_back({seen.gone, std::nullopt});
    }
}

/// A cable behind a dead switch goes without an event, but the record of the hardware has the time.
void find_unseen_starts(std::map<CableEnds, CableOutages>& cables, const history::Reader& reader, WallTime earliest,
                        const Status& end) {
    std::multimap<WallTime, CableEnds> returns;
    for (const auto& [ends, cable] : cables)
        for (const Outage& outage : cable.outages)
            if (!outage.since && outage.until) returns.emplace(*outage.until, ends);
    std::optional<Status> before;
    WallTime read_for = WallTime::min();
    unsigned searches = 0;
    for (const auto& [time, ends] : returns) {
        if (searches == 0 || time > read_for + 1s) {
            if (++searches > kMostSearchesForStarts) return;
            read_for = time;
            before = reader.at(time - 1ms, end);
        }
        if (!before || !before->hardware || !before->hardware->cables.contains(ends.first)) continue;
        const std::optional<WallTime> gone = before->hardware->cables.at(ends.first).gone;
        if (gone >= earliest) std::ranges::find(cables.at(ends).outages, time, &Outage::until)->since = gone;
    }
}

/// A cable that is back without an event has most likely come while the daemon was not running.
WallTime unseen_return(const Outage& outage, const std::vector<history::Period>& recordings, const Status& end) {
    const WallTime since = outage.since.value_or(WallTime::min());
    const auto next = std::ranges::upper_bound(recordings, since, {}, &history::Period::since);
    return next == recordings.end() ? std::max(end.time, since) : next->since;
}

}  // namespace

bool has_cable(const Fabric& fabric, const CableEnds& ends) {
    const PortRef port = fabric.port_at(ends.first);
    return port && fabric[port].peer && fabric.place(fabric[port].peer) == ends.second;
}

std::map<CableEnds, CableOutages> find_outages(const history::Reader& reader, history::Period period, const Status& end,
                                               std::optional<Guid> node) {
    history::EventQuery query{.period = period,
                              .kinds = {std::string(event::kLinkDown.name), std::string(event::kLinkUp.name)},
                              .most = kMostLinkEvents};
    if (node) query.guids = {*node};
    std::map<CableEnds, CableOutages> cables;
    for (const history::StoredEvent& event : reader.events(query))
        if (tells_of_one_change(event)) note_link_event(cables, event, end);
    find_unseen_starts(cables, reader, period.since, end);
    add_missing_cables(cables, end, node);
    if (!end.snapshot) return cables;
    const std::vector<history::Period> recordings = reader.recorded(period);
    for (auto& [ends, cable] : cables) {
        const bool is_there = has_cable(end.snapshot->fabric(), ends);
        if (!is_there && !is_still_out(cable)) cable.outages.emplace_back();
        if (is_there && is_still_out(cable))
            cable.outages.back().until = unseen_return(cable.outages.back(), recordings, end);
    }
    return cables;
}

Json outages_report(const std::map<CableEnds, CableOutages>& cables, const CableEnds& ends) {
    Json list = Json::array();
    if (const auto cable = cables.find(ends); cable != cables.end())
        for (const auto& [since, until] : cable->second.outages)
            list.push_back({{"since", time_or_null(since)}, {"until", time_or_null(until)}});
    return list;
}

}  // namespace weft::control
