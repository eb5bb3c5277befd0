// Which flows of rings cross each link.
#pragma once

#include "routing/jobs/job.hpp"

namespace weft::routing {

/// By link.
using FlowCounts = std::vector<std::uint32_t>;

class RingLoad {
public:
    explicit RingLoad(std::size_t links) : counts_(links), paths_(links) {}

    /// The path must neither move nor change until it is removed.
    void add(const Links& path) {
        for (const LinkId link : path) {
            ++counts_[link];
            paths_[link].push_back(&path);
        }
    }
    void remove(const Links& path) {
        for (const LinkId link : path) {
            --counts_[link];
            std::erase(paths_[link], &path);
        }
    }

    const FlowCounts& counts() const { return counts_; }
    std::span<const Links* const> paths_over(LinkId link) const { return paths_[link]; }
    bool collides(const Links& path) const {
        return std::ranges::any_of(path, [&](LinkId link) { return counts_[link] > 1; });
    }

private:
    FlowCounts counts_;
    std::vector<std::vector<const Links*>> paths_;
};

}  // namespace weft::routing
