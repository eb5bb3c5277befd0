#include "history/trimming.hpp"

#include "history/moment_log.hpp"
#include "history/rounds.hpp"

namespace weft::history {
namespace {

constexpr std::int64_t kDroppedPart = 20;

struct Tenant {
    /// Gives the rows that may go, and about how many bytes it takes.
    const char* measure;
    double percent;
    void (*drop_oldest)(Database& database, std::int64_t count);
};

void drop_oldest_events(Database& database, std::int64_t count) {
    Sql(database, "DELETE FROM events WHERE id IN (SELECT id FROM events ORDER BY id LIMIT ?)", count).run();
}

void drop_oldest_jobs(Database& database, std::int64_t count) {
    Sql(database, "DELETE FROM jobs WHERE rowid IN (SELECT rowid FROM jobs WHERE ended NOT NULL ORDER BY tick LIMIT ?)",
        count)
        .run();
}

void drop_oldest_rounds(Database& database, std::int64_t count) {
    const std::int64_t last =
        Sql(database, "SELECT max(id) FROM (SELECT id FROM rounds ORDER BY id LIMIT ?)", count).only_number();
    drop_rounds_up_to(database, last);
}

void drop_moments_with_stretches(Database& database, std::int64_t count) {
    drop_stretches_before(database, drop_oldest_moments(database, count));
}

constexpr std::array kTenants{
    Tenant{"SELECT count(*), total(bytes + 100) FROM rounds", 70, drop_oldest_rounds},
    Tenant{"SELECT count(*), total(length(text) + length(fields) + 80) FROM events", 12, drop_oldest_events},
    Tenant{"SELECT count(*) - 1, total(length(data) + 50) FROM moments", 12, drop_moments_with_stretches},
    Tenant{"SELECT count(ended), total(length(data) + 2 * length(id) + 70) FROM jobs", 6, drop_oldest_jobs}};

}  // namespace

void drop_before(Database& database, Tick horizon) {
    // Ticks rise with the ids, so the search ends at the first event that stays.
    Sql(database,
        "DELETE FROM events WHERE id < coalesce((SELECT id FROM events WHERE tick >= ? ORDER BY id LIMIT 1), ?)",
        horizon, INT64_MAX)
        .run();
    Sql(database, "DELETE FROM jobs WHERE ended NOT NULL AND tick < ?", horizon).run();
    const std::int64_t last_round = Sql(database, "SELECT max(id) FROM rounds WHERE tick < ?", horizon).only_number();
    drop_rounds_up_to(database, last_round);
    drop_moments_before(database, horizon);
    drop_stretches_before(database, horizon);
}

bool drop_some(Database& database) {
    const Tenant* worst = nullptr;
    double worst_excess = 0;
    std::int64_t rows = 0;
    for (const Tenant& tenant : kTenants) {
        Sql measure(database, tenant.measure);
        if (!measure.next() || measure.number(0) <= 0) continue;
        const double excess = static_cast<double>(measure.number(1)) / tenant.percent;
        if (excess <= worst_excess) continue;
        worst = &tenant;
        worst_excess = excess;
        rows = measure.number(0);
    }
    if (worst) worst->drop_oldest(database, (rows + kDroppedPart - 1) / kDroppedPart);
    return worst != nullptr;
}

}  // namespace weft::history
