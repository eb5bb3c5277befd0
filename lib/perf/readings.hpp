#pragma once

#include <deque>
#include <map>
#include <numeric>

#include "base/scheduler.hpp"
#include "mad/counters.hpp"
#include "plan/network_builder.hpp"

namespace weft::perf {

/// Of all the counters that count errors.
inline std::uint64_t error_total(const Counts& counts) {
    return std::accumulate(counts.begin(), counts.begin() + kErrorCounters, std::uint64_t{0});
}

inline void add_errors(Counts& sum, const Counts& more) {
    for (unsigned i = 0; i < kErrorCounters; ++i) sum.at(i) += more.at(i);
}

/// Both ends count each time that the link goes down.
inline void add_link_end(Counts& link, const Counts& end) {
    const std::uint64_t downs = std::max(link[kLinkDowns], end[kLinkDowns]);
    add_errors(link, end);
    link[kLinkDowns] = downs;
}

/// Links with cable errors are worse than those with other errors.
inline auto severity_of(const Counts& counts) { return std::pair{cable_errors(counts), error_total(counts)}; }

struct PortReading {
    /// What the device showed when we first read it, and all that it has counted since, whoever cleared it.
    Counts totals{};
    /// Between the last two readings.
    double sent_bytes_per_second = 0;
    double received_bytes_per_second = 0;
    double wait_per_second = 0;
    /// The port was read in the last round, and before. Otherwise the rates are 0.
    bool has_rates = false;
};

/// The errors of one round, for the ports that had any.
struct Round {
    Duration length{};
    std::map<Place, Counts> errors;
};

/// The counters after a round. They never change, so any thread may read them.
struct Readings {
    static constexpr std::size_t kMostRounds = 20;

    std::map<Place, PortReading> ports;
    /// The latest is last. The first round only finds out where the counters stand, and is not here.
    std::deque<std::shared_ptr<const Round>> history;
    std::uint64_t rounds = 0;
    /// In the last round.
    std::size_t silent_devices = 0;
    /// What ports with cable errors showed when we first read them. It has no length.
    Round found;
    /// When the last round ended.
    WallTime time;

    /// The share of the link's rate that left by this port in the last round. Either end will do, since adapters may
    /// go unread.
    std::optional<double> load(const Fabric& fabric, PortRef port) const {
        for (const PortRef end : {port, fabric[port].peer})
            if (const auto entry = ports.find(fabric.place(end)); entry != ports.end() && entry->second.has_rates)
                return (end == port ? entry->second.sent_bytes_per_second : entry->second.received_bytes_per_second) /
                       data_bytes_per_second(fabric.rate(port));
        return std::nullopt;
    }

    /// At either end, and other than going down.
    bool had_errors_in_last_round(const Fabric& fabric, PortRef port) const {
        return std::ranges::any_of(std::array{port, fabric[port].peer}, [&](PortRef end) {
            if (!end || history.empty()) return false;
            const auto entry = history.back()->errors.find(fabric.place(end));
            return entry != history.back()->errors.end() && entry->second[kLinkDowns] < error_total(entry->second);
        });
    }

    /// The errors of the whole history, and its length.
    Round recent() const {
        Round sum;
        for (const auto& round : history) {
            sum.length += round->length;
            for (const auto& [place, counts] : round->errors) add_errors(sum.errors[place], counts);
        }
        return sum;
    }
};

}  // namespace weft::perf
