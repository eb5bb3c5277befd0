// Gives new routes to the switches that are cut off from a LID, one source at a time, so that the traffic which has to
// move is spread. Each path is found by A* over links: it is free while it crosses switches that are still cut off, and
// follows the tables from the first switch that is not.
//
// Where the other routes leave a source no way, that source chooses first, among all switches, and the others keep
// what still fits.
#pragma once

#include <array>

#include "routing/proof/traffic.hpp"
#include "routing/repair/draft_routes.hpp"

namespace weft::repair {

class Rerouter {
public:
    /// Host traffic only takes turns that `dependencies` accepts. `known_turns` are those of all traffic, and `loads`
    /// those of the routes that still arrive.
    Rerouter(const DraftRoutes& routes, proof::DependencyGraph& dependencies, const proof::DependencySet& known_turns,
             std::vector<std::uint64_t> loads);

    /// An entry of a switch that is cut off stays if its route arrives and fits. Throws an Error if some hosts find no
    /// path without a credit loop.
    void reroute(const proof::Gap& gap);
    /// The same where the turns of the routes that arrive may no longer fit either.
    void refit(const proof::Gap& gap);
    /// The dependencies have all turns of this spanning tree, so a source that finds no other way can take it.
    void escape_along(const routing::InTree& tree) { escape_ = tree; }
    /// Entries whose routes all arrive are kept even if their turns do not seem to fit. The proof will tell.
    void trust_entries() { trusts_entries_ = true; }
    /// Those that routes to `to` are balanced against.
    std::vector<std::uint64_t>& loads(const proof::Destination& to) { return loads_[!to.counts_as_load()]; }

private:
    /// A path from the source, as its last link and the step before.
    struct Step {
        proof::Lane lane{WEFT_NONE};
        std::uint32_t before = WEFT_NONE;
        float hops = 0, weighted_load = 0, new_turns = 0, changes = 0;
    };
    /// The costs of a step, most significant first.
    using Cost = std::array<float, 4>;
    using Candidate = std::pair<Cost, std::uint32_t>;
    using Path = std::vector<LinkId>;
    enum class Answer { taken, refused, search_again };

    bool keep_all(const std::vector<SwitchId>& cut_off);
    SwitchId connect_all(const std::vector<SwitchId>& cut_off, const std::vector<SwitchId>& first, bool first_escape);
    void connect_with_all_switches(const proof::Gap& gap, const std::vector<std::uint8_t>& entries, SwitchId stuck);
    bool escape(SwitchId source);
    void add_load(SwitchId source, std::int64_t senders);
    void take_loads_back();
    void estimate_hops(const std::vector<SwitchId>& cut_off);
    std::uint32_t hops_from(SwitchId id);
    bool keep_entry(SwitchId id);
    bool keep_route(SwitchId source);
    bool connect(SwitchId source, bool for_hosts);
    Answer search(SwitchId source, bool for_hosts);
    void extend(SwitchId source, std::uint32_t step, bool for_hosts);
    void offer(std::uint32_t before, LinkId link, bool for_hosts);
    bool passes(std::uint32_t step, SwitchId id) const;
    Answer take(std::uint32_t step, bool for_hosts);
    void commit_path(const Path& path, std::uint32_t senders);
    float weighted_load(LinkId link) const;
    LinkId link_from(SwitchId id) const { return graph_.link_at(id, draft_.port(id, destination_.lid)); }

    std::uint32_t number_of(proof::Lane lane) const { return known_turns_.number(lane); }

    const DraftRoutes& routes_;
    const routing::Graph& graph_;
    Draft& draft_;
    proof::DependencyGraph& dependencies_;
    proof::DependencySet known_turns_;
    /// Each of these would close a cycle, and always will, since the dependencies only grow.
    proof::DependencySet refused_turns_;
    /// For ports' first LIDs, and for their others.
    std::array<std::vector<std::uint64_t>, 2> loads_;
    float typical_load_ = 1;
    bool trusts_entries_ = false;
    /// Empty if there is none.
    routing::InTree escape_;

    proof::Destination destination_;
    std::vector<std::uint8_t> cut_off_;
    /// By switch, the length of its route or, while it is cut off, a lower bound. WEFT_NONE until it is needed.
    std::vector<std::uint32_t> hops_;
    /// Of the source that is searching.
    unsigned sl_ = 0;
    /// The sources whose paths have been added to the loads.
    std::vector<SwitchId> counted_;
    Turns turns_;

    std::vector<Step> steps_;
    std::vector<Candidate> heap_;
    /// By lane, the last search that went on from it.
    std::vector<std::uint32_t> reached_in_;
    /// By lane, the last search that offered it, and at what least cost.
    std::vector<std::pair<std::uint32_t, Cost>> best_offers_;
    std::uint32_t searches_ = 0;
};

}  // namespace weft::repair
