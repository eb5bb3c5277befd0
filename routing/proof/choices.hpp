// The links that packets may take towards up to 64 sets of alike LIDs, with a bit for each set.
#pragma once

#include "routing/proof/alike_lids.hpp"

namespace weft::proof {

class Choices {
public:
    using Bits = std::uint64_t;
    static constexpr std::size_t kMostSets = 64;

    Choices(const routing::Graph& graph, const routing::Tables& tables, std::span<const AlikeLids> sets);

    std::span<const AlikeLids> sets() const { return sets_; }
    Bits all() const { return ~Bits{0} >> (kMostSets - sets_.size()); }
    Bits of_hosts() const { return of_hosts_; }
    Bits on(LinkId link) const { return static_[link] | grouped_[link]; }
    /// Those that the switch hands to an adapter.
    Bits delivered_at(SwitchId id) const { return delivered_[id]; }
    /// Those for which some choice loops, or is lost where the static port is not.
    Bits find_astray() const;

    /// Calls `update` for every switch, and again for the neighbours of one for which it returns true.
    template <typename Update>
    void until_settled(Update update) const {
        std::vector<SwitchId> due(graph_.switch_ids().begin(), graph_.switch_ids().end());
        std::vector<std::uint8_t> is_due(due.size(), true);
        for (std::size_t next = 0; next < due.size(); ++next) {
            const SwitchId id = due[next];
            is_due[id] = false;
            if (!update(id)) continue;
            for (const LinkId link : graph_.links_from(id)) {
                if (!is_due[graph_.to(link)]) due.push_back(graph_.to(link));
                is_due[graph_.to(link)] = true;
            }
        }
    }

private:
    void read_switch(const routing::Tables& tables, SwitchId id);
    void add_group(SwitchId id, const routing::PortSet& ports, Bits bits);
    Bits find_loops() const;
    Bits find_losses() const;

    const routing::Graph& graph_;
    std::span<const AlikeLids> sets_;
    Bits of_hosts_ = 0;
    /// Some group has a port that leads to no switch.
    Bits stray_ = 0;
    /// By link.
    std::vector<Bits> static_, grouped_;
    /// By switch. A packet is lost where its static port leads neither to a switch nor to its destination.
    std::vector<Bits> delivered_, lost_;
};

}  // namespace weft::proof
