#include "routing/proof/dependency_set.hpp"

#include <algorithm>
#include <deque>
#include <utility>

namespace weft::proof {

DependencySet::DependencySet(std::shared_ptr<const Wiring> wiring, unsigned vls)
    : wiring_(std::move(wiring)), vl_bits_(std::countr_zero(std::bit_ceil(vls))) {
    unsigned highest_port = 0;
    for (const weft_link& link : wiring_->links) highest_port = std::max<unsigned>(highest_port, link.port);
    words_per_lane_ = (highest_port << vl_bits_) / kWordBits + 1;
    words_.resize(lane_count() * words_per_lane_);
}

void DependencySet::add_on_vl0(LinkId link, std::span<const std::uint64_t> ports) {
    for (std::size_t word = 0; word < ports.size(); ++word) {
        if (vl_bits_ == 0 && ports[word] != 0) words_[link * words_per_lane_ + word] |= ports[word];
        for (std::uint64_t rest = vl_bits_ == 0 ? 0 : ports[word]; rest != 0; rest &= rest - 1)
            add({link, 0}, word * kWordBits + std::countr_zero(rest), 0);
    }
}

void DependencySet::remove(Dependency edge) {
    const Bit bit = locate(edge.from, port_of(edge.to), edge.to.vl);
    words_[bit.word] &= ~bit.mask;
}

void DependencySet::add_all(const DependencySet& other) {
    if (other.vls() > vls()) *this = widened(other.vls());
    if (other.vls() < vls())
        add_all(other.widened(vls()));
    else
        std::ranges::transform(words_, other.words_, words_.begin(), std::bit_or());
}

/// The lanes that leave a switch and are sorted form a mask like a lane's own, so a lane is tested a word at a time.
std::vector<std::uint32_t> DependencySet::lanes_last_first() const {
    std::vector<std::uint32_t> sorted;
    sorted.reserve(lane_count());
    std::vector<std::uint8_t> is_sorted(lane_count());
    std::vector<std::uint64_t> sorted_exits(wiring_->switches.size() * words_per_lane_);
    std::deque<SwitchId> to_visit(wiring_->switch_ids().begin(), wiring_->switch_ids().end());
    std::vector<std::uint8_t> is_queued(to_visit.size(), true);
    const auto is_free = [&](std::uint32_t from, SwitchId at) {
        for (std::size_t word = 0; word < words_per_lane_; ++word)
            if (words_[from * words_per_lane_ + word] & ~sorted_exits[at * words_per_lane_ + word]) return false;
        return true;
    };
    for (; !to_visit.empty(); to_visit.pop_front()) {
        const SwitchId at = to_visit.front();
        is_queued[at] = false;
        for (const LinkId back : wiring_->links_from(at)) {
            const weft_link& link = wiring_->links[back];
            for (Lane in{link.reverse, 0}; in.vl < vls(); ++in.vl) {
                if (is_sorted[number(in)] || !is_free(number(in), at)) continue;
                is_sorted[number(in)] = true;
                sorted.push_back(number(in));
                const unsigned bit = unsigned{link.peer_port} << vl_bits_ | in.vl;
                sorted_exits[link.to * words_per_lane_ + bit / kWordBits] |= std::uint64_t{1} << bit % kWordBits;
                if (!is_queued[link.to]) to_visit.push_back(link.to);
                is_queued[link.to] = true;
            }
        }
    }
    return sorted;
}

std::vector<Dependency> DependencySet::edges() const {
    std::vector<Dependency> all;
    for (std::uint32_t from = 0; from < lane_count(); ++from)
        for_each_successor(from, [&](std::uint32_t to) { all.push_back({lane(from), lane(to)}); });
    return all;
}

std::vector<Dependency> DependencySet::edges_not_in(const DependencySet& other) const {
    DependencySet rest = *this;
    rest.add_all(other);
    DependencySet known(wiring_, rest.vls());
    known.add_all(other);
    std::ranges::transform(rest.words_, known.words_, rest.words_.begin(), std::bit_xor());
    return rest.edges();
}

void DependencySet::remove_turns_to(SwitchId at, std::uint8_t port) {
    if ((unsigned{port} << vl_bits_) / kWordBits >= words_per_lane_) return;
    for (const LinkId back : wiring_->links_from(at))
        for (Lane from{wiring_->links[back].reverse, 0}; from.vl < vls(); ++from.vl)
            for (unsigned vl = 0; vl < vls(); ++vl) {
                const Bit bit = locate(from, port, vl);
                words_[bit.word] &= ~bit.mask;
            }
}

DependencySet DependencySet::carried_over(const Renumbering& change) const {
    DependencySet carried(change.after, vls());
    const std::size_t common_words = std::min(words_per_lane_, carried.words_per_lane_);
    for (std::uint32_t from = 0; from < lane_count(); ++from) {
        const Lane now{change.links[lane(from).link], lane(from).vl};
        if (now.link == WEFT_NONE) continue;
        std::copy_n(&words_[from * words_per_lane_], common_words,
                    &carried.words_[carried.number(now) * carried.words_per_lane_]);
    }
    for (const LinkId lost : change.lost_links) {
        const weft_link& link = wiring_->links[lost];
        if (change.switches[link.from] != WEFT_NONE) carried.remove_turns_to(change.switches[link.from], link.port);
    }
    return carried;
}

DependencySet DependencySet::widened(unsigned vls) const {
    DependencySet wider(wiring_, vls);
    for (const Dependency edge : edges()) wider.add(edge);
    return wider;
}

}  // namespace weft::proof
