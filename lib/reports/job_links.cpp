#include "reports/job_links.hpp"

#include <boost/dynamic_bitset.hpp>

#include <bit>
#include <deque>

#include "reports/job_hosts.hpp"

namespace weft::control {
namespace {

/// Passes sets of destinations from switch to switch, so that each LFT entry is read once, and in the order of its row.
class RailFlood {
public:
    RailFlood(const Fabric& fabric, const std::vector<PortRef>& rail) : fabric_(fabric) {
        for (const PortRef port : rail)
            for (unsigned offset = 0; offset < fabric[port].lid_count(); ++offset)
                lids_.push_back(fabric[port].lid() + offset);
        std::ranges::sort(lids_);
        const Destinations all = Destinations(lids_.size()).set();
        for (const PortRef port : rail) send(port, all);
        while (!queue_.empty()) {
            forward(queue_.front());
            queue_.pop_front();
        }
    }

    const std::vector<PortRef>& links() const { return links_; }

private:
    /// By index in `lids_`.
    using Destinations = boost::dynamic_bitset<>;

    struct Arrivals {
        Destinations all;
        Destinations unsent;
    };

    /// A switch above the leaves gets few of them, so this goes by words.
    template <typename Visit>
    static void for_each_in(const Destinations& destinations, Visit visit) {
        std::vector<Destinations::block_type> words(destinations.num_blocks());
        boost::to_block_range(destinations, words.begin());
        for (std::size_t word = 0; word < words.size(); ++word)
            for (auto left = words[word]; left != 0; left &= left - 1)
                visit(word * Destinations::bits_per_block + std::countr_zero(left));
    }

    void send(PortRef exit, const Destinations& destinations) {
        const PortRef peer = fabric_[exit].peer;
        if (!peer || fabric_[exit].state() != PortState::active) return;
        links_.push_back(std::min(exit, peer));
        if (!fabric_[peer.node].is_switch()) return;
        Arrivals& arrivals = arrivals_[peer.node];
        arrivals.all.resize(lids_.size());
        arrivals.unsent.resize(lids_.size());
        if (destinations.is_subset_of(arrivals.all)) return;
        if (arrivals.unsent.none()) queue_.push_back(peer.node);
        arrivals.unsent |= destinations - arrivals.all;
        arrivals.all |= destinations;
    }

    void forward(NodeId id) {
        const Node& node = fabric_[id];
        const routing::Forwarding lft = forwarding_of(node);
        const Destinations none(lids_.size());
        const Destinations unsent = std::exchange(arrivals_[id].unsent, none);
        std::vector<Destinations> by_port(node.ports.size(), none);
        std::map<const routing::PortSet*, Destinations> by_group;
        for_each_in(unsent, [&](std::size_t i) {
            if (const std::uint8_t port = lft.port(lids_[i]); port < by_port.size()) by_port[port].set(i);
            if (node.groups && lft.spreads(lids_[i]))
                by_group.try_emplace(lft.group(lids_[i]), none).first->second.set(i);
        });
        for (unsigned port = 1; port < by_port.size(); ++port) {
            for (const auto& [group, destinations] : by_group)
                if (group->test(port)) by_port[port] |= destinations;
            if (by_port[port].any()) send({id, static_cast<std::uint8_t>(port)}, by_port[port]);
        }
    }

    const Fabric& fabric_;
    std::vector<Lid> lids_;
    std::unordered_map<NodeId, Arrivals> arrivals_;
    std::deque<NodeId> queue_;
    std::vector<PortRef> links_;
};

}  // namespace

std::vector<PortRef> job_links(const Snapshot& snapshot, const policy::Job& job) {
    std::vector<PortRef> links;
    for (const std::vector<PortRef>& rail : rails_of(snapshot, job.hosts))
        std::ranges::copy(RailFlood(snapshot.fabric(), rail).links(), std::back_inserter(links));
    std::ranges::sort(links);
    links.erase(std::unique(links.begin(), links.end()), links.end());
    return links;
}

}  // namespace weft::control
