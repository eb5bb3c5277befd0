// For each switch, the cheapest link by which it could join a tree, and the cheapest of them all.
//
// A tournament rather than a heap: offers are bettered far more often than taken, and this does it without a branch.
#pragma once

#include <bit>
#include <limits>

#include "routing/graph/graph.hpp"

namespace weft::routing {

/// Ordered by cost, and then by link.
class Offer {
public:
    /// No offer, which is dearer than any.
    Offer() = default;
    /// The bits of floats that are not negative have the floats' order.
    Offer(float cost, LinkId link) : bits_(std::uint64_t{std::bit_cast<std::uint32_t>(cost)} << 32 | link) {}

    float cost() const { return std::bit_cast<float>(static_cast<std::uint32_t>(bits_ >> 32)); }
    LinkId link() const { return static_cast<LinkId>(bits_); }
    bool operator<(Offer other) const { return bits_ < other.bits_; }
    bool operator==(const Offer&) const = default;

private:
    std::uint64_t bits_ = std::numeric_limits<std::uint64_t>::max();
};

class BestOffers {
public:
    void reset(std::size_t switches) {
        first_leaf_ = std::bit_ceil(switches);
        winners_.assign(2 * first_leaf_, {});
    }
    Offer cheapest() const { return winners_[1]; }
    Offer of(SwitchId id) const { return winners_[first_leaf_ + id]; }
    void set(SwitchId id, Offer offer) {
        for (std::size_t match = first_leaf_ + id; match > 0; match /= 2) {
            winners_[match] = offer;
            const Offer rival = winners_[match ^ 1];
            offer = rival < offer ? rival : offer;
        }
    }

private:
    std::size_t first_leaf_ = 1;
    /// Match n is between the winners of 2n and 2n + 1.
    std::vector<Offer> winners_;
};

}  // namespace weft::routing
