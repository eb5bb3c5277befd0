#include "routing/jobs/colouring.hpp"

#include <array>
#include <random>

namespace weft::routing {
namespace {

constexpr std::uint32_t kFreeLink = WEFT_NONE;
constexpr std::uint32_t kTakenLink = WEFT_NONE - 1;
/// More gain next to nothing.
constexpr unsigned kPackingRounds = 8;

/// A flow on its way up from both ends.
struct ColouredFlow {
    /// Side 0 is that of the source.
    std::array<SwitchId, 2> ends;
    std::array<Links, 2> links;
    std::uint32_t colour = WEFT_NONE;
};

class EdgeColouring {
public:
    EdgeColouring(const TreeLevels& tree, std::span<const TreeFlow> flows, const std::vector<bool>& taken)
        : tree_(tree), wishes_(flows) {
        for (const bool is_taken : taken) holders_.push_back(is_taken ? kTakenLink : kFreeLink);
        for (const TreeFlow& flow : flows) flows_.push_back({{flow.from, flow.to}});
    }

    void climb_from(std::uint32_t level) {
        colours_ = tree_.levels()[level].uplinks;
        std::vector<std::uint32_t> climbing;
        for (std::uint32_t flow = 0; flow < flows_.size(); ++flow) {
            const auto [from, to] = flows_[flow].ends;
            if (from == to || tree_.level_of(from) != level || tree_.level_of(to) != level) continue;
            climbing.push_back(flow);
            flows_[flow].colour = WEFT_NONE;
            grant_wish(flow);
        }
        for (const std::uint32_t flow : climbing) find_colour(flow);
        const auto has_wish = [&](std::uint32_t flow) { return !wishes_[flow].wish.empty(); };
        if (std::ranges::none_of(climbing, has_wish)) pack(climbing);
        for (const std::uint32_t flow : climbing)
            if (flows_[flow].colour != WEFT_NONE) step_up(flow);
    }

    Links path(std::uint32_t flow) const {
        const ColouredFlow& done = flows_[flow];
        if (done.ends[0] != done.ends[1]) return {};
        Links links = done.links[0];
        links.insert(links.end(), done.links[1].rbegin(), done.links[1].rend());
        return links;
    }

private:
    /// In the direction of the packets, or WEFT_NONE.
    LinkId link(std::uint32_t flow, unsigned side, std::uint32_t colour) const {
        const LinkId up = tree_.uplinks(flows_[flow].ends[side])[colour];
        return side == 0 || up == WEFT_NONE ? up : tree_.graph().links[up].reverse;
    }
    std::uint32_t holder(std::uint32_t flow, unsigned side, std::uint32_t colour) const {
        const LinkId id = link(flow, side, colour);
        return id == WEFT_NONE ? kTakenLink : holders_[id];
    }
    void set_holder(std::uint32_t flow, std::uint32_t value) {
        for (const unsigned side : {0, 1}) holders_[link(flow, side, flows_[flow].colour)] = value;
    }
    void give(std::uint32_t flow, std::uint32_t colour) {
        flows_[flow].colour = colour;
        set_holder(flow, flow);
    }
    bool give_if_free(std::uint32_t flow, std::uint32_t colour) {
        if (holder(flow, 0, colour) != kFreeLink || holder(flow, 1, colour) != kFreeLink) return false;
        give(flow, colour);
        return true;
    }

    void grant_wish(std::uint32_t flow) {
        const Links& wish = wishes_[flow].wish;
        const std::size_t hop = flows_[flow].links[0].size();
        for (std::uint32_t colour = 0; colour < colours_ && hop < wish.size(); ++colour)
            if (link(flow, 0, colour) == wish[hop]) give_if_free(flow, colour);
    }

    void find_colour(std::uint32_t flow) {
        if (flows_[flow].colour == WEFT_NONE && !take_free_colour(flow)) make_room(flow);
    }

    bool take_free_colour(std::uint32_t flow) {
        for (std::uint32_t colour = 0; colour < colours_; ++colour)
            if (give_if_free(flow, colour)) return true;
        return false;
    }

    void make_room(std::uint32_t flow) {
        for (std::uint32_t first = 0; first < colours_; ++first) {
            for (std::uint32_t second = 0; second < colours_ && holder(flow, 0, first) == kFreeLink; ++second) {
                if (holder(flow, 1, second) != kFreeLink) continue;
                if (swap_colours(flow, 1, first, second)) return give(flow, first);
                if (swap_colours(flow, 0, second, first)) return give(flow, second);
            }
        }
    }

    /// Frees `wanted` on one side of `flow`, where `spare` is free. Returns false if a taken link is in the way.
    bool swap_colours(std::uint32_t flow, unsigned side, std::uint32_t wanted, std::uint32_t spare) {
        if (!find_chain(flow, side, wanted, spare)) return false;
        swap_chain(wanted, spare);
        return true;
    }

    /// The flows that have `first` and `second` by turns, from one side of `flow` on. False if a taken link ends them.
    bool find_chain(std::uint32_t flow, unsigned side, std::uint32_t first, std::uint32_t second) {
        chain_.clear();
        for (std::uint32_t next = holder(flow, side, first); next != kFreeLink;) {
            if (next == kTakenLink) return false;
            chain_.push_back(next);
            side = 1 - side;
            next = holder(next, side, flows_[next].colour == first ? second : first);
        }
        return true;
    }

    void swap_chain(std::uint32_t first, std::uint32_t second) {
        for (const std::uint32_t flow : chain_) set_holder(flow, kFreeLink);
        for (const std::uint32_t flow : chain_) give(flow, flows_[flow].colour == first ? second : first);
    }

    /// Lowers the sum of the colours. That may also make room for a flow that has none.
    void pack(std::span<const std::uint32_t> climbing) {
        for (unsigned round = 0; round < kPackingRounds; ++round) {
            for (const std::uint32_t flow : climbing) {
                find_colour(flow);
                if (flows_[flow].colour == WEFT_NONE) continue;
                for (std::uint32_t colour = 0; colour < colours_; ++colour) try_colour(flow, colour);
            }
        }
    }

    /// Swaps the chain that begins with `flow`, unless that raises the sum. A chain of even length leaves the sum as it
    /// is, and is swapped at random, since that opens other swaps.
    void try_colour(std::uint32_t flow, std::uint32_t colour) {
        const std::uint32_t own = flows_[flow].colour;
        const unsigned side = holder(flow, 0, colour) == kFreeLink ? 0 : 1;
        if (holder(flow, side, colour) != kFreeLink || !find_chain(flow, side, own, colour)) return;
        const bool is_even = chain_.size() % 2 == 0;
        const bool swaps = is_even ? random_() % 2 == 0 : colour < own;
        if (swaps) swap_chain(own, colour);
    }

    void step_up(std::uint32_t flow) {
        ColouredFlow& climber = flows_[flow];
        for (const unsigned side : {0, 1}) {
            climber.links[side].push_back(link(flow, side, climber.colour));
            climber.ends[side] = tree_.graph().to(tree_.uplinks(climber.ends[side])[climber.colour]);
        }
    }

    const TreeLevels& tree_;
    std::span<const TreeFlow> wishes_;
    std::vector<ColouredFlow> flows_;
    /// By link: a flow, kFreeLink or kTakenLink.
    std::vector<std::uint32_t> holders_;
    std::uint32_t colours_ = 0;
    /// What `find_chain` has found.
    std::vector<std::uint32_t> chain_;
    /// Seeded, so that every manager comes to the same routes.
    std::minstd_rand random_;
};

}  // namespace

std::vector<Links> disjoint_paths(const TreeLevels& tree, std::span<const TreeFlow> flows,
                                  const std::vector<bool>& taken) {
    EdgeColouring colouring(tree, flows, taken);
    for (std::uint32_t level = 0; level + 1 < tree.levels().size(); ++level) colouring.climb_from(level);
    std::vector<Links> paths;
    paths.reserve(flows.size());
    for (std::uint32_t flow = 0; flow < flows.size(); ++flow) paths.push_back(colouring.path(flow));
    return paths;
}

}  // namespace weft::routing
