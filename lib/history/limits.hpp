#pragma once

#include "config/settings.hpp"

namespace weft::history {

struct Limits {
    static Limits of(const Settings& settings) {
        return {std::chrono::days(settings.history_days), std::uint64_t{settings.history_size_mb} << 20};
    }

    /// With 0 nothing is recorded, and the file is left alone.
    std::chrono::days age{};
    /// In bytes, with the write-ahead log.
    std::uint64_t size = 0;

    bool operator==(const Limits&) const = default;
};

}  // namespace weft::history
