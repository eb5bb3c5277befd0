// Records a day of noisy counters and some faults of a simulated fabric, and times the history's answers.
#include <random>

#include "base/temporary_directory.hpp"
#include "history/recorder.hpp"
#include "model/hosts.hpp"
#include "tests/lab/lab.hpp"

namespace weft {
namespace {

constexpr auto kRound = 180s;
constexpr int kRoundsInDay = 24h / kRound;

template <typename Work>
double milliseconds_of(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return in_milliseconds(std::chrono::steady_clock::now() - start);
}

/// The fabric whole, and then without a cable, a host and a switch's cables too.
std::vector<Status> stages_of(const std::string& topology) {
    Lab lab(topology);
    Settings settings = lab_settings({"ftree"});
    settings.sweep_interval = 0;
    const ManagerHost& sm = lab.bring_up(settings);
    std::vector<Status> stages{sm->status()};
    const std::vector<PortRef> hosts = host_ports(lab.fabric());
    const std::vector<PortRef> leaf = lab.fabric().linked_ports(lab.fabric()[hosts[hosts.size() / 2]].peer.node);
    const NodeId spine = lab.fabric()[leaf[leaf.size() - 2]].peer.node;
    for (const std::vector<PortRef>& cables : {{leaf.back()}, {hosts.back()}, lab.fabric().linked_ports(spine)}) {
        for (const PortRef cable : cables) lab.network.cut(cable);
        lab.run_until_quiet();
        stages.push_back(sm->status());
    }
    return stages;
}

/// The worst for compression: each counter of each port is drawn anew from all that a 400 Gb/s link allows.
void count_round(perf::Readings& readings, std::mt19937_64& random) {
    constexpr double kBytesPerSecond = 50e9;
    for (auto& [place, reading] : readings.ports) {
        const double seconds = in_seconds(kRound) + static_cast<double>(random() % 2000) / 1000 - 1;
        const auto most_words = static_cast<std::uint64_t>(kBytesPerSecond * seconds / perf::kBytesPerWord);
        const std::uint64_t sent = random() % most_words;
        const std::uint64_t received = random() % most_words;
        reading.totals[perf::kSentWords] += sent;
        reading.totals[perf::kReceivedWords] += received;
        reading.totals[perf::kSentPackets] += sent / (256 + random() % 768);
        reading.totals[perf::kReceivedPackets] += received / (256 + random() % 768);
        reading.totals[perf::kWait] += random() % UINT32_MAX;
        if (random() % 1000 == 0) reading.totals[perf::kSymbolErrors] += 1 + random() % 100;
        reading.sent_bytes_per_second = static_cast<double>(sent * perf::kBytesPerWord) / seconds;
        reading.received_bytes_per_second = static_cast<double>(received * perf::kBytesPerWord) / seconds;
        reading.has_rates = true;
    }
    if (readings.rounds++ > 0) readings.history.push_back(std::make_shared<const perf::Round>(perf::Round{kRound}));
    if (readings.history.size() > perf::Readings::kMostRounds) readings.history.pop_front();
    readings.time += kRound;
}

double megabytes_in(const std::string& folder) {
    double bytes = 0;
    for (const auto& file : std::filesystem::directory_iterator(folder)) bytes += static_cast<double>(file.file_size());
    return bytes / 1e6;
}

void time_queries(const history::Reader& reader, const Status& now, const perf::Readings& first) {
    const history::Period day{now.time - 24h, now.time};
    std::vector<double> times;
    // Backwards, so that no answer builds on the one before.
    for (WallTime moment = day.until; moment > day.since; moment -= 30min)
        times.push_back(milliseconds_of([&] { reader.at(moment, now).value(); }));
    std::ranges::sort(times);
    fmt::print("A moment: median {:.0f} ms, slowest of {} {:.0f} ms\n", times[times.size() / 2], times.size(),
               times.back());
    const std::vector<WallTime> changes = reader.changes(day);
    const double played = milliseconds_of([&] {
        for (const WallTime change : changes) reader.at(change, now).value();
    });
    fmt::print("Each of {} changes in turn: {:.0f} ms\n", changes.size(), played / static_cast<double>(changes.size()));
    const std::set<Place> ends{first.ports.begin()->first, first.ports.rbegin()->first};
    std::size_t steps = 0;
    const double series = milliseconds_of([&] { steps = reader.series(ends, day, 1000).at(*ends.begin()).size(); });
    fmt::print("A link's series over a day: {:.0f} ms for {} steps\n", series, steps);
    fmt::print("The sums of all ports over a day: {:.0f} ms\n", milliseconds_of([&] { reader.sums(day).value(); }));
    const history::CounterSums sums = reader.sums({}).value();
    for (const auto& [place, reading] : now.counters->ports)
        for (std::size_t i = 0; i < reading.totals.size(); ++i)
            if (sums.ports.at(place).at(i) != reading.totals.at(i) - first.ports.at(place).totals.at(i))
                fail("a sum is not exact");
}

void run(const std::string& topology, int days) {
    const std::vector<Status> stages = stages_of(topology);
    const Fabric& fabric = stages.front().snapshot->fabric();
    perf::Readings readings{.time = std::chrono::floor<std::chrono::days>(stages.front().time)};
    for (const NodeId id : fabric.node_ids())
        for (const PortRef port : fabric.linked_ports(id)) readings.ports[fabric.place(port)] = {};

    const TemporaryDirectory folder;
    history::Recorder recorder({.path = folder.path() + "/history.db"});
    std::mt19937_64 random(1);
    std::shared_ptr<const perf::Readings> first;
    Status status;
    double writing = 0;
    double longest_offer = 0;
    double largest = 0;
    for (int round = 0; round <= days * kRoundsInDay; ++round) {
        count_round(readings, random);
        status = stages[round / 10 % stages.size()];
        status.time = readings.time;
        status.counters = std::make_shared<const perf::Readings>(readings);
        if (!first) first = status.counters;
        longest_offer = std::max(longest_offer, milliseconds_of([&] { recorder.offer(status); }));
        writing += milliseconds_of([&] { recorder.flush(); });
        largest = std::max(largest, megabytes_in(folder.path()));
    }
    if (!recorder.problems().empty()) fail("{}", recorder.problems().front());
    fmt::print(
        "{} ports for {} h: at most {:.0f} MB; writing takes {:.0f} ms a round, handing over at most {:.2f} ms\n",
        readings.ports.size(), 24 * days, largest, writing / (days * kRoundsInDay), longest_offer);
    time_queries(*recorder.reader(), status, *first);
}

}  // namespace
}  // namespace weft

int main(int argc, char** argv) try {
    if (argc != 2 && argc != 3) weft::fail("usage: weft-bench-history FAT_TREE [DAYS]");
    weft::run(argv[1], argc == 3 ? std::stoi(argv[2]) : 1);
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "weft-bench-history: {}\n", error.what());
    return 1;
}
