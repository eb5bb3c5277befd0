#include "history/event_log.hpp"

#include <cmath>

namespace weft::history {
namespace {

Level level_in(const Sql& row, int column) {
    return static_cast<Level>(std::clamp<std::int64_t>(row.number(column), 0, static_cast<int>(Level::debug)));
}

}  // namespace

void write_events(Database& database, std::span<const StoredEvent> events, Tick tick) {
    if (events.empty()) return;
    Sql insert(database, "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    for (const StoredEvent& event : events)
        insert
            .with(tick, event.time, event.run, event.number, event.level, event.kind, event.guids[0], event.ports[0],
                  event.guids[1], event.ports[1], event.text, packed(event.fields))
            .run();
}

std::vector<StoredEvent> read_events(const Database& database, const EventQuery& query) {
    // The order is that of recording, whatever the clock did. The index of times only narrows the search.
    Sql rows(database,
             "SELECT time, run, number, level, kind, guid1, port1, guid2, port2, text, fields FROM events "
             "WHERE id BETWEEN (SELECT min(+id) FROM events WHERE time BETWEEN ?1 AND ?2) "
             "AND (SELECT max(+id) FROM events WHERE time BETWEEN ?1 AND ?2) "
             "AND +time BETWEEN ?1 AND ?2 ORDER BY id DESC",
             query.period.since, query.period.until);
    std::vector<StoredEvent> events;
    while (events.size() < query.most && rows.next()) {
        StoredEvent event{.time = rows.time(0),
                          .kind = as_sentence(rows.text(4)),
                          .guids = {static_cast<Guid>(rows.number(5)), static_cast<Guid>(rows.number(7))}};
        if (!query.matches(event)) continue;
        event.run = rows.time(1);
        event.number = rows.number(2);
        event.level = level_in(rows, 3);
        event.ports = {static_cast<std::uint8_t>(rows.number(6)), static_cast<std::uint8_t>(rows.number(8))};
        event.text = as_sentence(rows.text(9));
        Unpacker(rows.blob(10)).get(event.fields);
        events.push_back(std::move(event));
    }
    std::ranges::reverse(events);
    return events;
}

std::vector<EventTally> read_tallies(const Database& database, Period period, unsigned slices) {
    const WallTime since = bounded(period.since);
    const double length = std::max<double>(1, (bounded(period.until) - since).count());
    const double parts = std::max(slices, 1U);
    std::vector<EventTally> tallies;
    std::map<std::pair<Level, std::string>, std::size_t> places;
    double slice = 0;
    for (Sql rows(database, "SELECT time, level, kind FROM events WHERE time BETWEEN ? AND ? ORDER BY time",
                  period.since, period.until);
         rows.next();) {
        const WallTime time = rows.time(0);
        const double own = std::min(std::floor((time - since).count() * parts / length), parts - 1);
        if (own > slice) places.clear();
        slice = own;
        const auto [found, is_new] = places.try_emplace({level_in(rows, 1), rows.text(2)}, tallies.size());
        if (is_new) tallies.push_back({time, found->first.first, as_sentence(found->first.second)});
        ++tallies[found->second].count;
    }
    return tallies;
}

std::vector<WallTime> outer_event_times(const Database& database) {
    std::vector<WallTime> times;
    for (Sql rows(database,
                  "SELECT time FROM events WHERE id IN ((SELECT min(id) FROM events), (SELECT max(id) FROM events))");
         rows.next();)
        times.push_back(rows.time(0));
    return times;
}

}  // namespace weft::history
