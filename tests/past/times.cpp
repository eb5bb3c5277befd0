#include "reports/times.hpp"

#include <ctime>
#include <random>

#include "tests/support/catch.hpp"

namespace weft::control {
namespace {

/// Central European time, by a rule that needs no zone files.
struct InBerlin {
    InBerlin() { set_zone("CET-1CEST,M3.5.0,M10.5.0/3"); }
    InBerlin(const InBerlin&) = delete;
    InBerlin& operator=(const InBerlin&) = delete;
    ~InBerlin() { set_zone(before ? before->c_str() : nullptr); }

    static void set_zone(const char* zone) {
        if (zone)
            setenv("TZ", zone, 1);
        else
            unsetenv("TZ");
        tzset();
    }

    std::optional<std::string> before =
        std::getenv("TZ") ? std::optional<std::string>(std::getenv("TZ")) : std::nullopt;
};

/// 2027-01-15 12:00:00 UTC
constexpr double kNoon = 1800014400;

double seconds_meant(std::string_view text, double now = kNoon) {
    return in_seconds(parse_time(text, wall_time_of(now)));
}

TEST_CASE_METHOD(InBerlin, "a time is an age, a time of day, a date or seconds since 1970") {
    const std::vector<std::pair<const char*, double>> from_noon{{"now", 0},
                                                                {"90s", -90},
                                                                {"15m", -900},
                                                                {"1.5h", -5400},
                                                                {"1h30m", -5400},
                                                                {"2d", -172800},
                                                                {"1w", -604800},
                                                                {"13:00", 0},
                                                                {"12:59:30", -30},
                                                                {"3:12", -35280},
                                                                {"13:01", -86340},
                                                                {"2027-01-15", -46800},
                                                                {"2027-01-15 13:00", 0},
                                                                {"2027-01-15T13:00:01.25", 1.25},
                                                                {"2027-01-15T12:00:00Z", 0},
                                                                {"2027-01-15T17:30+05:30", 0},
                                                                {"2027-01-15 04:00:00 -0800", 0},
                                                                {"1800014400.5", 0.5},
                                                                {"99999999999999999999d", -kNoon}};
    for (const auto& [text, offset] : from_noon) {
        INFO(text);
        CHECK(seconds_meant(text) - kNoon == offset);
    }
}

TEST_CASE_METHOD(InBerlin, "a bad time is named") {
    for (const std::string text : {"",
                                   "yesterday",
                                   "1h30",
                                   "h",
                                   "-1h",
                                   "1y",
                                   "25:00",
                                   "03:61",
                                   "03:12x",
                                   "03:12Z",
                                   "2027-02-30",
                                   "2027-13-01",
                                   "27-01-15",
                                   "2027-01-15T",
                                   "2027-01-15 13",
                                   "1e9",
                                   "nan",
                                   "1800014400000",
                                   "2027-03-28 02:30",
                                   "03:12:00."})
        CHECK_THROWS_WITH(seconds_meant(text), contains("'" + text + "' is not a time"));
}

TEST_CASE_METHOD(InBerlin, "a time of day is the last such moment, also when the clocks change") {
    const auto at = [](const char* text) { return seconds_meant(text); };
    CHECK(seconds_meant("02:30", at("2027-03-28T10:00Z")) == at("2027-03-27T01:30Z"));
    CHECK(seconds_meant("02:30", at("2027-03-29T00:00Z")) == at("2027-03-27T01:30Z"));
    CHECK(seconds_meant("12:00", at("2027-03-28T09:00Z")) == at("2027-03-27T11:00Z"));
    CHECK(seconds_meant("02:30", at("2027-10-31T01:00Z")) == at("2027-10-31T00:30Z"));
    CHECK(seconds_meant("02:30", at("2027-10-31T02:00Z")) == at("2027-10-31T01:30Z"));
    CHECK(seconds_meant("23:50", at("2027-01-01T00:00Z")) == at("2026-12-31T22:50Z"));
}

TEST_CASE_METHOD(InBerlin, "a period from a printed time to itself holds the moment that was printed") {
    std::mt19937_64 random(18);
    for (int round = 0; round < 500; ++round) {
        const WallTime time = wall_time_of(kNoon) + std::chrono::milliseconds(random() % 40'000'000'000);
        const auto [since, until] = parse_period(zoned_date_text(time), zoned_date_text(time), time);
        CHECK((since <= time && time <= until && until - since == std::chrono::milliseconds(999)));
        CHECK(date_text(parse_time(date_text(time), time)) == date_text(time));
    }
}

TEST_CASE_METHOD(InBerlin, "a period may end later today, but not before it starts") {
    const WallTime now = wall_time_of(kNoon);
    CHECK(in_seconds(parse_period("12:45", "13:15", now).second) == kNoon + 900);
    CHECK_THROWS_WITH(parse_period("12:45", "11:00", now), contains("since '12:45'") && contains("until '11:00'"));
    CHECK_THROWS_WITH(parse_period("1h", "2h", now), contains("is after"));
    CHECK(parse_period({}, {}, now) == std::pair{WallTime::min(), WallTime::max()});
}

}  // namespace
}  // namespace weft::control
