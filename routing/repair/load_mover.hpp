// Takes load off the busiest links with few changes of entries.
//
// One move takes all that a switch sends to one LID, and puts it on a path that is no longer. That path may pass
// switches that carry nothing to the LID, whose entries are free, and follows the tables from the first that does.
#pragma once

#include <functional>

#include "routing/proof/proof.hpp"
#include "routing/repair/draft_routes.hpp"

namespace weft::repair {

class LoadMover {
public:
    /// `tables` are proved, and must outlive this. `checkpoint` is called often, and may throw to end the work.
    LoadMover(const routing::Tables& tables, std::function<void()> checkpoint);

    /// Brings all links down to `limit`, in host pairs on the fastest kind of link, or else as near as it can.
    void relieve(float limit);
    /// Moves load onto these links, from the busiest first, until they carry as much as those that they relieve.
    void fill(std::span<const LinkId> links);
    const std::vector<routing::Row>& lfts() const { return draft_.rows(); }

private:
    /// The best way on from a switch, in one search.
    struct Way {
        std::uint32_t search = 0;
        float cost = 0;
        std::uint32_t hops = 0;
        LinkId link = WEFT_NONE;
    };
    using Path = std::vector<LinkId>;

    /// A job may use only one of each host's LIDs, so each offset is balanced by itself.
    void for_each_offset(const std::function<void()>& balance);
    /// Returns the number of moves.
    std::size_t pass();
    void find_distances(SwitchId target);
    void count_flows();
    bool try_move(SwitchId source);
    Path path_from(SwitchId source) const;
    void add_flow(const Path& path, std::int64_t flow);
    Way find_way(SwitchId at, std::int64_t flow);
    Way way_over(LinkId link, std::int64_t flow);
    bool is_worth_it(const Path& old_path, const Path& new_path, std::int64_t flow) const;
    bool take(const Path& path);
    float weighted_load(LinkId link, std::int64_t extra = 0) const {
        return static_cast<float>(loads_[link] + extra) * graph_.slowness(link);
    }

    const routing::Graph& graph_;
    Draft draft_;
    const DraftRoutes routes_;
    proof::DependencyGraph dependencies_;
    std::function<void()> checkpoint_;
    /// The LID of each host that is being moved, and the loads of those.
    unsigned offset_ = 0;
    std::vector<std::int64_t> loads_;
    float limit_ = 0;
    /// The most that a link within the limit carried, of those that a move could have relieved.
    float next_busiest_ = 0;
    /// By link. Empty unless a move must use one of them.
    std::vector<bool> is_wanted_;

    proof::Destination destination_;
    /// By switch, to the destination's switch: the fewest hops, and the fewest by way of a wanted link.
    std::vector<std::uint32_t> distances_;
    std::vector<std::uint32_t> wanted_distances_;
    /// By switch, the hosts whose traffic passes it.
    std::vector<std::int64_t> flows_;
    /// By link, the last search whose flow had been on it.
    std::vector<std::uint32_t> left_in_;
    std::vector<Way> ways_;
    std::uint32_t search_ = 0;
};

}  // namespace weft::repair
