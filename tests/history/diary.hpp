#pragma once

#include <filesystem>
#include <random>

#include "base/temporary_directory.hpp"
#include "history/recorder.hpp"
#include "tests/lab/lab.hpp"
#include "tests/support/catch.hpp"

namespace weft {

constexpr WallTime kNewYear = std::chrono::sys_days(std::chrono::year{2026} / 1 / 1);

/// A Recorder that is told made-up things, at made-up times.
struct Diary {
    Diary() { status.time = kNewYear; }

    void open() {
        recorder.reset();
        recorder.emplace(options);
    }
    void limit(unsigned days, unsigned mebibytes) {
        status.settings = std::make_shared<Settings>(Settings{.history_days = days, .history_size_mb = mebibytes});
    }
    void record(std::chrono::milliseconds later = 0ms) {
        if (!recorder) open();
        status.time += later;
        recorder->offer(status);
        recorder->flush();
    }
    void say(const std::string& text, EventKind kind = event::kDaemon) {
        if (!recorder) open();
        recorder->add(kNewYear, {++events_said, status.time, {kind, text}});
    }
    /// A round in which each of so many ports has counted noise, and the first of them `errors` symbol errors.
    void count(std::size_t ports, std::chrono::milliseconds length, std::uint64_t errors = 0) {
        perf::Readings next = status.counters ? *status.counters : perf::Readings{};
        for (std::size_t i = 0; i < ports; ++i) {
            perf::PortReading& reading = next.ports[place(i)];
            reading.has_rates = next.rounds > 0;
            for (unsigned c = perf::kErrorCounters; c < perf::kCounters.size() && reading.has_rates; ++c)
                reading.totals.at(c) += noise() >> 24;
        }
        next.ports[place(0)].totals[perf::kSymbolErrors] += errors;
        if (next.rounds++ > 0) next.history = {std::make_shared<const perf::Round>(perf::Round{length})};
        next.time = status.time + length;
        status.counters = std::make_shared<const perf::Readings>(std::move(next));
        record(length);
    }
    /// The GUIDs have both signs.
    static Place place(std::size_t index) { return {(Guid{1} << 63) - 30 + index / 36, 1 + index % 36}; }

    const history::Reader& reader() const { return *recorder->reader(); }
    std::string texts(const history::EventQuery& query = {}) const {
        std::string all;
        for (const history::StoredEvent& event : reader().events(query)) all += event.text + ";";
        return all;
    }
    std::string summary_at(WallTime moment) const {
        const std::optional<Status> past = reader().at(moment, status);
        return past ? past->summary : "nothing";
    }
    std::string problems() const { return join(recorder->problems(), "\n"); }
    std::uintmax_t bytes_on_disk() const {
        std::uintmax_t sum = 0;
        for (const auto& file : std::filesystem::directory_iterator(folder.path())) sum += file.file_size();
        return sum;
    }

    TemporaryDirectory folder;
    EventList log;
    history::Options options{.path = folder.path() + "/history.db", .events = &log, .keeps_free = 0};
    Status status;
    std::uint64_t events_said = 0;
    std::mt19937_64 noise{1};
    std::optional<history::Recorder> recorder;
};

inline std::string bytes_of_file(const std::string& path) {
    std::string bytes(std::filesystem::file_size(path), 0);
    std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
    return bytes;
}

}  // namespace weft
