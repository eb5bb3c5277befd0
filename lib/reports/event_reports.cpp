#include "reports/event_reports.hpp"

#include <span>

#include "events/kind_names.hpp"

namespace weft::control {
namespace {

using history::StoredEvent;

constexpr unsigned kMostEventsAsked = 100000;
constexpr unsigned kUsualSlices = 200;
constexpr unsigned kMostSlices = 2000;
constexpr std::size_t kMostChangesListed = 2000;

const char* level_word(Level level) {
    if (level == Level::error) return "error";
    return level == Level::warning ? "warning" : "info";
}

Json event_entry(const StoredEvent& event) {
    Json guids = Json::array();
    Json ports = Json::array();
    for (const unsigned end : {0, 1}) {
        if (event.guids.at(end) == 0) continue;
        guids.push_back(guid_text(event.guids.at(end)));
        ports.push_back(event.ports.at(end) == 0 ? Json() : Json(event.ports.at(end)));
    }
    Json fields = Json::object();
    for (const auto& [name, value] : event.fields) fields[name] = value;
    return {{"run", in_seconds(event.run)},     {"number", event.number}, {"time", in_seconds(event.time)},
            {"level", level_word(event.level)}, {"kind", event.kind},     {"guids", std::move(guids)},
            {"ports", std::move(ports)},        {"text", event.text},     {"fields", std::move(fields)}};
}

/// The record of an order keeps only the fields that are known to say nothing of who gave it.
void hide_caller(StoredEvent& event) {
    constexpr auto kImpersonal =
        std::to_array<std::string_view>({"order", "asked", "changed", "result", "cause", "job", "via"});
    const auto who = std::ranges::find(event.fields, "who", &EventFields::value_type::first);
    if (who == event.fields.end()) return;
    constexpr std::string_view kAnybody = "somebody";
    const std::string& name = who->second;
    for (std::size_t at = event.text.find(name); !name.empty() && at != std::string::npos;
         at = event.text.find(name, at + kAnybody.size()))
        event.text.replace(at, name.size(), kAnybody);
    std::erase_if(event.fields, [&](const auto& field) { return std::ranges::count(kImpersonal, field.first) == 0; });
}

history::EventQuery event_query(const Request& request) {
    history::EventQuery query{.period = request.period(),
                              .most = request.count_or("most", EventHistory::kMostKept, kMostEventsAsked)};
    const std::string kinds = request.text_or("kind", "");
    for (const std::string_view kind : split(kinds, ", ")) {
        if (std::ranges::count(kEventKindNames, kind) == 0)
            fail("there is no kind of event {}; the kinds are {}", quote(kind),
                 join({kEventKindNames.begin(), kEventKindNames.end()}, ", "));
        query.kinds.emplace(kind);
    }
    const std::string guids = request.text_or("guid", "");
    for (const std::string_view text : split(guids, ", ")) {
        const Guid guid = parse_number(text, 16).value_or(0);
        if (guid == 0) fail("{} is not a GUID", quote(text));
        query.guids.insert(guid);
    }
    return query;
}

/// The events of this run that are still in memory. The history's writer may not have got to them yet.
struct EventsInMemory {
    explicit EventsInMemory(const EventHistory* memory) {
        if (!memory) return;
        run = memory->started();
        for (EventHistory::Entry& entry : memory->after(0)) events.push_back(StoredEvent::of(run, std::move(entry)));
    }
    std::uint64_t first() const { return events.empty() ? 1 : events.front().number; }
    std::uint64_t last() const { return events.empty() ? 0 : events.back().number; }

    WallTime run;
    std::vector<StoredEvent> events;
};

/// The last event that a client has.
struct EventCursor {
    WallTime run;
    std::uint64_t number = 0;

    /// The present run is the latest, even if the clock has been set back since the one before.
    bool precedes(const StoredEvent& event, WallTime present_run) const {
        if (event.run == run) return event.number > number;
        return run != present_run && (event.run == present_run || event.run > run);
    }
};

std::optional<EventCursor> event_cursor(const Request& request, const EventsInMemory& memory) {
    if (!request.fields.contains("after")) return std::nullopt;
    const Json& after = request.fields["after"];
    const auto number = parse_number(after.is_number() ? after.dump() : request.text("after"), 10);
    if (!number) fail("\"after\" is the number of an event");
    if (const std::optional<WallTime> run = request.moment("run")) return EventCursor{*run, *number};
    // A number that has not been given out is from an earlier run.
    return EventCursor{memory.run, *number <= memory.last() ? *number : 0};
}

/// Those that memory no longer has. Throws if the history is off or fails.
std::vector<StoredEvent> events_before(const EventsInMemory& memory, const Request& request,
                                       history::EventQuery query) {
    // Some of the latest are in memory too, and one more than was asked for shows that the answer is cut off.
    query.most += 2 * EventHistory::kMostKept + 1;
    std::vector<StoredEvent> events = request.history().events(query);
    std::erase_if(events,
                  [&](const StoredEvent& event) { return event.run == memory.run && event.number >= memory.first(); });
    return events;
}

Json axis_report(const Request& request, history::Period period, unsigned slices) {
    const history::Reader& reader = request.history();
    const std::optional<history::Period> span = reader.span();
    const WallTime now = request.status.time;
    if (period.until == WallTime::max()) period.until = std::max(now, period.since);
    if (period.since == WallTime::min()) period.since = std::min(span ? span->since : now, period.until);
    Json marks = Json::array();
    for (const auto& [first, level, kind, count] : reader.tallies(period, slices))
        marks.push_back({{"time", in_seconds(first)}, {"level", level_word(level)}, {"kind", kind}, {"count", count}});
    const std::vector<WallTime> all = reader.changes(period);
    Json changes = Json::array();
    for (const WallTime change : std::span(all).last(std::min(all.size(), kMostChangesListed)))
        changes.push_back(in_seconds(change));
    Json recordings = Json::array();
    for (const auto& [since, until] : reader.recorded(period))
        recordings.push_back({{"since", in_seconds(since)}, {"until", in_seconds(until)}});
    return {{"kept", true},
            {"recordings", std::move(recordings)},
            {"first", span ? Json(in_seconds(span->since)) : Json()},
            {"last", span ? Json(in_seconds(span->until)) : Json()},
            {"since", in_seconds(period.since)},
            {"until", in_seconds(period.until)},
            {"marks", std::move(marks)},
            {"changes", std::move(changes)}};
}

}  // namespace

Json events_report(const Request& request) {
    const history::EventQuery query = event_query(request);
    const EventsInMemory memory(request.status.events.get());
    const std::optional<EventCursor> cursor = event_cursor(request, memory);
    const bool is_all_in_memory = cursor && cursor->run == memory.run && cursor->number + 1 >= memory.first();
    std::vector<StoredEvent> events;
    std::string problem;
    try {
        if (!is_all_in_memory) events = events_before(memory, request, query);
    } catch (const std::exception& error) {
        problem = error.what();
    }
    std::ranges::copy_if(memory.events, std::back_inserter(events),
                         [&](const StoredEvent& event) { return query.matches(event); });
    if (cursor) std::erase_if(events, [&](const StoredEvent& event) { return !cursor->precedes(event, memory.run); });
    if (request.flag("without_callers")) std::ranges::for_each(events, hide_caller);
    Json entries = Json::array();
    for (const StoredEvent& event : std::span(events).last(std::min(events.size(), query.most)))
        entries.push_back(event_entry(event));
    const bool has_lost_some =
        !problem.empty() && memory.first() > 1 && memory.events.front().time >= query.period.since;
    Json report{{"events", std::move(entries)},
                {"last", memory.last()},
                {"run", in_seconds(memory.run)},
                {"cut_off", events.size() > query.most || has_lost_some},
                {"kept", problem.empty() && request.status.history}};
    if (!problem.empty()) report["problem"] = problem;
    return report;
}

Json history_report(const Request& request) {
    const history::Period period = request.period();
    const unsigned slices = request.count_or("slices", kUsualSlices, kMostSlices);
    const double now = in_seconds(request.status.time);
    Json report{{"kept", false},
                {"now", now},
                {"first", nullptr},
                {"last", nullptr},
                {"since", now},
                {"until", now},
                {"marks", Json::array()},
                {"changes", Json::array()},
                {"recordings", Json::array()}};
    try {
        report.update(axis_report(request, period, slices));
    } catch (const std::exception& error) {
        report["problem"] = error.what();
    }
    return report;
}

}  // namespace weft::control
