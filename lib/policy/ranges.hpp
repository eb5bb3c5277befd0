#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace weft::policy {

/// A set of numbers.
class Ranges {
public:
    /// First and last.
    using Range = std::pair<std::uint64_t, std::uint64_t>;

    Ranges() = default;
    explicit Ranges(std::vector<Range> ranges) {
        std::ranges::sort(ranges);
        for (const Range& range : ranges) {
            if (!ranges_.empty() && range.first <= ranges_.back().second)
                ranges_.back().second = std::max(ranges_.back().second, range.second);
            else
                ranges_.push_back(range);
        }
    }

    bool empty() const { return ranges_.empty(); }
    bool contains(std::uint64_t number) const {
        const auto found = std::ranges::lower_bound(ranges_, number, {}, &Range::second);
        return found != ranges_.end() && found->first <= number;
    }
    /// In order, without overlap.
    const std::vector<Range>& list() const { return ranges_; }
    bool operator==(const Ranges&) const = default;

private:
    std::vector<Range> ranges_;
};

}  // namespace weft::policy
