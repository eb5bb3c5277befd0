// The edges of a channel dependency graph, as one bit for each turn that a packet could take.
#pragma once

#include <atomic>
#include <bit>

#include "routing/proof/wiring.hpp"

namespace weft::proof {

/// One VL of one link: a buffer that packets wait for.
struct Lane {
    LinkId link = 0;
    std::uint8_t vl = 0;
    bool operator==(const Lane&) const = default;
};

/// A packet in `from` waits for room in `to`, whose link starts where that of `from` ends.
struct Dependency {
    Lane from, to;
    bool operator==(const Dependency&) const = default;
};

class DependencySet {
public:
    /// Empty, with room for the VLs below `vls`.
    DependencySet(std::shared_ptr<const Wiring> wiring, unsigned vls);

    const std::shared_ptr<const Wiring>& wiring() const { return wiring_; }
    std::uint8_t vls() const { return 1U << vl_bits_; }

    /// Lanes are numbered densely.
    std::uint32_t lane_count() const { return wiring_->links.size() << vl_bits_; }
    std::uint32_t number(Lane lane) const { return lane.link << vl_bits_ | lane.vl; }
    Lane lane(std::uint32_t number) const {
        return {number >> vl_bits_, static_cast<std::uint8_t>(number & (vls() - 1))};
    }

    bool contains(Dependency edge) const { return contains(edge.from, port_of(edge.to), edge.to.vl); }
    void add(Dependency edge) { add(edge.from, port_of(edge.to), edge.to.vl); }
    /// The same, with the next lane named by its port. Several threads may add at once.
    void add(Lane from, std::uint8_t port, std::uint8_t vl) {
        const Bit bit = locate(from, port, vl);
        const std::atomic_ref word(words_[bit.word]);
        if (!(word.load(std::memory_order_relaxed) & bit.mask)) word.fetch_or(bit.mask, std::memory_order_relaxed);
    }
    /// The lanes that follow one lane, to be added after many at once.
    using Exits = std::vector<std::uint64_t>;
    void clear(Exits& exits) const { exits.assign(words_per_lane_, 0); }
    void add(Exits& exits, std::uint8_t port, std::uint8_t vl) const {
        const Bit bit = locate({}, port, vl);
        exits[bit.word] |= bit.mask;
    }
    /// Several threads may add at once.
    void add(Lane from, const Exits& exits) {
        for (std::size_t n = 0; n < words_per_lane_; ++n) {
            const std::atomic_ref word(words_[number(from) * words_per_lane_ + n]);
            if (exits[n] & ~word.load(std::memory_order_relaxed)) word.fetch_or(exits[n], std::memory_order_relaxed);
        }
    }
    /// `ports` has a bit for each port that follows the link.
    void add_on_vl0(LinkId link, std::span<const std::uint64_t> ports);
    void remove(Dependency edge);
    /// `other` has the same wiring. The set makes room for VLs that it lacks.
    void add_all(const DependencySet& other);

    /// Both take and give the numbers of lanes.
    template <typename Visit>
    void for_each_successor(std::uint32_t from, Visit visit) const {
        const SwitchId at = wiring_->links[from >> vl_bits_].to;
        for (std::size_t word = 0; word < words_per_lane_; ++word)
            for (std::uint64_t rest = words_[from * words_per_lane_ + word]; rest != 0; rest &= rest - 1) {
                const unsigned bit = word * kWordBits + std::countr_zero(rest);
                visit(wiring_->link_at(at, bit >> vl_bits_) << vl_bits_ | (bit & (vls() - 1)));
            }
    }
    template <typename Visit>
    void for_each_predecessor(std::uint32_t to, Visit visit) const {
        const Lane next = lane(to);
        const std::uint8_t port = port_of(next);
        for (const LinkId back : wiring_->links_from(wiring_->links[next.link].from))
            for (Lane from{wiring_->links[back].reverse, 0}; from.vl < vls(); ++from.vl)
                if (contains(from, port, next.vl)) visit(number(from));
    }

    /// The numbers of the lanes, each after all that it waits for. Those that lead into a cycle are left out.
    std::vector<std::uint32_t> lanes_last_first() const;

    std::vector<Dependency> edges() const;
    /// Those that `other` lacks, which has the same wiring.
    std::vector<Dependency> edges_not_in(const DependencySet& other) const;
    /// The edges whose links remain, by their new numbers.
    DependencySet carried_over(const Renumbering& change) const;
    DependencySet widened(unsigned vls) const;

private:
    static constexpr unsigned kWordBits = 64;
    struct Bit {
        std::size_t word;
        std::uint64_t mask;
    };

    std::uint8_t port_of(Lane lane) const { return wiring_->links[lane.link].port; }
    Bit locate(Lane from, std::uint8_t port, std::uint8_t vl) const {
        const unsigned bit = unsigned{port} << vl_bits_ | vl;
        return {number(from) * words_per_lane_ + bit / kWordBits, std::uint64_t{1} << bit % kWordBits};
    }
    bool contains(Lane from, std::uint8_t port, std::uint8_t vl) const {
        const Bit bit = locate(from, port, vl);
        return words_[bit.word] & bit.mask;
    }
    void remove_turns_to(SwitchId at, std::uint8_t port);

    std::shared_ptr<const Wiring> wiring_;
    unsigned vl_bits_;
    std::size_t words_per_lane_ = 1;
    std::vector<std::uint64_t> words_;
};

}  // namespace weft::proof
