#include "tests/history/diary.hpp"

namespace weft {
namespace {

bool is_unrecorded(const Diary& diary, WallTime moment) {
    return std::ranges::count(diary.reader().at(moment, diary.status).value().problems, history::kUnrecorded,
                              &Problem::text) == 1;
}

void note(Diary& diary, const std::string& summary, std::chrono::milliseconds later) {
    diary.status.summary = summary;
    diary.record(later);
    diary.say(summary);
    diary.record();
}

}  // namespace

TEST_CASE_METHOD(Diary, "events come back whole, and can be chosen by time, kind and GUID") {
    const Guid high = 0xf000000000000001;
    record();
    CHECK(texts().empty());
    recorder->add(
        kNewYear,
        {7, kNewYear, {event::kLinkDown.on({high, 3}, {2, 4}), "'); DROP TABLE events; --", {{"who", "\xff"}}}});
    status.time += 10s;
    say("second", event::kLinkUp.about(2));
    status.time += 10s;
    say("third", event::kLinkUp);
    open();
    record();

    const history::StoredEvent first = reader().events({}).at(0);
    CHECK(first.run == kNewYear);
    CHECK(first.number == 7);
    CHECK(first.kind == "link_down");
    CHECK(first.guids == std::array<Guid, 2>{high, 2});
    CHECK(first.ports == std::array<std::uint8_t, 2>{3, 4});
    CHECK(first.fields == EventFields{{"who", "\xff"}});
    CHECK(texts({.guids = {2}}) == "'); DROP TABLE events; --;second;");
    CHECK(texts({.period = {kNewYear + 10s, kNewYear + 10s}}) == "second;");
    CHECK(texts({.kinds = {"link_up"}}) == "second;third;");
    CHECK(texts({.most = 1}) == "third;");
    const auto tallies = reader().tallies({kNewYear, kNewYear + 20s}, 2);
    REQUIRE(tallies.size() == 2);
    CHECK(tallies[1].first == kNewYear + 10s);
    CHECK(tallies[1].count == 2);
    CHECK(reader().tallies({kNewYear, kNewYear + 20s}, 4).size() == 3);
}

TEST_CASE_METHOD(Diary, "a job is kept after it has left the state, and a moment has the jobs as they were then") {
    const std::string id("a'\0\xff", 4);
    policy::Jobs jobs;
    const auto publish = [&] {
        status.jobs = std::make_shared<const policy::Jobs>(jobs);
        record(1min);
    };
    record();
    jobs.start({id, {{"node1", {5, 0, 6}}}, policy::JobRoute::ring, status.time});
    publish();
    jobs.end(id, status.time);
    publish();
    const policy::Job first_run = *jobs.all.begin()->second;
    jobs.all.clear();
    jobs.start({id, {}, policy::JobRoute::none, status.time});
    publish();

    REQUIRE(reader().runs_of(id).size() == 2);
    CHECK(*reader().runs_of(id).front() == first_run);
    CHECK(reader().runs_of("a'").empty());
    CHECK(reader().jobs({kNewYear + 70s, kNewYear + 80s}, 10).empty());
    CHECK(reader().jobs({}, 1).at(0)->started == kNewYear + 2min);
    CHECK(reader().at(kNewYear + 30s, status)->jobs->running(id)->route == policy::JobRoute::ring);
    CHECK(!reader().at(kNewYear + 90s, status)->jobs->running(id));

    // It ended, and was forgotten, while this manager was down.
    open();
    jobs.all.clear();
    publish();
    CHECK(reader().runs_of(id).back()->ended == status.time);
}

TEST_CASE_METHOD(Diary, "a time without a daemon is told from a quiet time") {
    note(*this, "first run", 0s);
    record(10min);
    open();
    note(*this, "second run", 20s);
    CHECK(summary_at(kNewYear - 1ms) == "nothing");
    CHECK(!is_unrecorded(*this, kNewYear + 9min));
    CHECK(is_unrecorded(*this, kNewYear + 10min + 5s));
    CHECK(summary_at(kNewYear + 10min + 5s) == "first run");
    CHECK(reader().at(kNewYear + 10min + 5s, status)->time == kNewYear + 10min);
    CHECK(!is_unrecorded(*this, status.time + 5s));
    const std::vector<history::Period> recorded = reader().recorded({});
    REQUIRE(recorded.size() == 2);
    CHECK(recorded[0].until == kNewYear + 10min);
    CHECK(recorded[1].since == status.time);
}

TEST_CASE_METHOD(Diary, "a clock that steps wipes nothing, and the latest moment stays the latest") {
    limit(1, 16);
    note(*this, "early", 0s);
    note(*this, "late", 30min);
    record(10min);
    const auto step = GENERATE(as<std::chrono::hours>(), 24h * 365 * 50, -24h * 365 * 56);
    const bool restarts = GENERATE(false, true);
    if (restarts) open();
    note(*this, "astray", step);
    CHECK(summary_at(status.time) == "astray");
    note(*this, "again", -step - 5min);

    CHECK(texts() == "early;late;astray;again;");
    CHECK(summary_at(kNewYear + 1min) == "early");
    CHECK(summary_at(kNewYear + 31min) == "late");
    CHECK(summary_at(status.time) == "again");
    CHECK(summary_at(status.time + 5s) == "again");
    CHECK(reader().span()->since == kNewYear);
    CHECK(reader().span()->until == status.time);
}

TEST_CASE_METHOD(Diary, "what is too old goes, and the oldest moment that stays is whole") {
    limit(2, 16);
    status.obstacle = "told only once";
    policy::Jobs jobs;
    jobs.start({"long", {}, {}, kNewYear});
    jobs.start({"short", {}, {}, kNewYear});
    jobs.end("short", kNewYear + 1ms);
    status.jobs = std::make_shared<const policy::Jobs>(jobs);
    for (int hour = 1; hour <= 72; ++hour) {
        status.summary = std::to_string(hour);
        count(1, 1h);
        say(status.summary);
    }
    record();
    CHECK(summary_at(kNewYear + 23h) == "nothing");
    CHECK(summary_at(kNewYear + 24h) == "24");
    CHECK(reader().at(kNewYear + 24h, status)->obstacle == "told only once");
    CHECK(reader().span()->since >= kNewYear + 23h);
    CHECK(reader().sums({})->period.since == kNewYear + 23h);
    CHECK(reader().jobs({}, 10).size() == 1);
    CHECK(reader().runs_of("long").size() == 1);

    limit(1, 16);
    record();
    CHECK(summary_at(kNewYear + 47h) == "nothing");
    CHECK(summary_at(kNewYear + 49h) == "49");
}

TEST_CASE_METHOD(Diary, "with no days nothing is recorded, and what was is left alone") {
    options.limits.age = {};
    record();
    CHECK(bytes_on_disk() == 0);
    limit(1, 16);
    note(*this, "kept", 1s);
    limit(0, 16);
    note(*this, "not kept", 1s);
    limit(1, 16);
    note(*this, "kept again", 1s);
    CHECK(texts() == "kept;kept again;");
}

TEST_CASE_METHOD(Diary, "a flood of events stays within the size, and drives out nothing else", "[long]") {
    limit(30, 8);
    status.summary = "before the flood";
    count(10, 0s);
    count(10, 1min, 5);
    const auto flood = [&](int batches, std::uintmax_t most) {
        for (int batch = 0; batch < batches; ++batch) {
            for (int i = 0; i < 100; ++i) say(std::string(2000, 'x'));
            record(1s);
            REQUIRE(bytes_on_disk() <= most);
        }
    };
    flood(50, 8 * kMebibyte);
    CHECK(bytes_on_disk() > 5 * kMebibyte);
    limit(30, 4);
    flood(5, 4 * kMebibyte);
    CHECK(reader().events({.most = 1}).at(0).number == events_said);
    CHECK(summary_at(kNewYear) == "before the flood");
    CHECK(reader().sums({})->ports.at(place(0))[perf::kSymbolErrors] == 5);
    CHECK(problems().empty());
}

TEST_CASE_METHOD(Diary, "moments that have no room go from the oldest, and the rest can still be read") {
    limit(30, 4);
    status.obstacle = "told only once";
    std::string noisy(100'000, ' ');
    for (int i = 0; i < 60; ++i) {
        for (char& letter : noisy) letter = static_cast<char>('!' + noise() % 90);
        status.summary = noisy;
        record(1min);
        REQUIRE(bytes_on_disk() <= 4 * kMebibyte);
    }
    const WallTime first = reader().span()->since;
    CHECK(first > kNewYear + 10min);
    CHECK(first < kNewYear + 40min);
    CHECK(reader().at(first, status)->obstacle == "told only once");
    CHECK((summary_at(status.time) == noisy));
}

}  // namespace weft
