#pragma once

#include <deque>
#include <unordered_map>

#include "base/scheduler.hpp"
#include "base/text.hpp"
#include "mad/attribute.hpp"

namespace weft::sa {

/// Bounds the tables that the kernel holds for us. It reports no success, so each counts as under way for as long as
/// the kernel would keep it for a client that has gone.
class TableBudget {
public:
    static constexpr std::size_t kMostPerPort = 128 * kMebibyte;
    static constexpr std::size_t kMost = 512 * kMebibyte;
    static constexpr Duration kUnderWayFor = 8s;

    explicit TableBudget(std::size_t most_per_port = kMostPerPort) : most_per_port_(most_per_port) {}

    bool admits(Guid port, std::size_t bytes, Time now) {
        for (; !sent_.empty() && now - sent_.front().when > kUnderWayFor; sent_.pop_front()) {
            const auto& oldest = sent_.front();
            total_ -= oldest.bytes;
            by_port_[oldest.port] -= oldest.bytes;
            if (by_port_[oldest.port] == 0) by_port_.erase(oldest.port);
        }
        // A short table is sent even if large ones have used up the budget.
        constexpr std::size_t kShort = 4096;
        const std::size_t own = by_port_.contains(port) ? by_port_.at(port) : 0;
        if (own + bytes > most_per_port_ || (total_ + bytes > kMost && own + bytes > kShort)) return false;
        sent_.push_back({now, port, bytes});
        by_port_[port] += bytes;
        total_ += bytes;
        return true;
    }

private:
    struct Sent {
        Time when;
        Guid port;
        std::size_t bytes;
    };

    std::size_t most_per_port_;
    std::deque<Sent> sent_;
    std::unordered_map<Guid, std::size_t> by_port_;
    std::size_t total_ = 0;
};

}  // namespace weft::sa
