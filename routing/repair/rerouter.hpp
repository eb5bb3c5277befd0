// Gives new routes to the switches that are cut off from a LID, one source at a time, so that the traffic which has to
// move is spread. Each path is found by A* over links: it is free while it crosses switches that are still cut off, and
// follows the tables from the first switch that is not.
#pragma once

#include <array>

#include "routing/proof/dependency_graph.hpp"
#include "routing/proof/traffic.hpp"
#include "routing/repair/draft.hpp"

namespace weft::repair {

using routing::LinkId;
using routing::SwitchId;

class Rerouter {
public:
    /// Host traffic only takes turns that `dependencies` accepts. `known_turns` are those of all traffic, and `loads`
    /// those of the routes that still arrive.
    Rerouter(Draft& draft, proof::DependencyGraph& dependencies, proof::DependencySet known_turns,
             std::vector<std::uint64_t> loads);

    /// Throws an Error if some hosts find no path without a credit loop.
    void reroute(const std::vector<proof::Gap>& gaps);

private:
    /// A path from the source, as its last link and the step before.
    struct Step {
        LinkId link = WEFT_NONE;
        std::uint32_t before = WEFT_NONE;
        float hops = 0, weighted_load = 0, new_turns = 0, changes = 0;
    };
    /// The costs of a step, most significant first.
    using Cost = std::array<float, 4>;
    using Candidate = std::pair<Cost, std::uint32_t>;
    using Path = std::vector<LinkId>;
    enum class Answer { taken, refused, search_again };

    void start(const proof::Gap& gap);
    void estimate_hops(const std::vector<SwitchId>& cut_off);
    std::uint32_t hops_from(SwitchId id);
    bool keep_entry(SwitchId id);
    void connect(SwitchId source, bool for_hosts);
    Answer search(SwitchId source, bool for_hosts);
    void extend(SwitchId source, std::uint32_t step, bool for_hosts);
    void offer(std::uint32_t before, LinkId link, bool for_hosts);
    bool passes(std::uint32_t step, SwitchId id) const;
    Answer take(std::uint32_t step, bool for_hosts);
    void commit_path(const Path& path, std::uint32_t senders);
    float weighted_load(LinkId link) const;
    LinkId link_from(SwitchId id) const { return graph_.link_at(id, draft_.port(id, destination_.lid)); }

    const routing::Graph& graph_;
    Draft& draft_;
    proof::DependencyGraph& dependencies_;
    proof::DependencySet known_turns_;
    /// Each of these would close a cycle, and always will, since the dependencies only grow.
    proof::DependencySet refused_turns_;
    /// For ports' first LIDs, and for their others.
    std::array<std::vector<std::uint64_t>, 2> loads_;
    float typical_load_ = 1;

    proof::Destination destination_;
    std::vector<std::uint8_t> cut_off_;
    /// By switch, the length of its route or, while it is cut off, a lower bound. WEFT_NONE until it is needed.
    std::vector<std::uint32_t> hops_;

    std::vector<Step> steps_;
    std::vector<Candidate> heap_;
    /// By link, the last search that went on from it.
    std::vector<std::uint32_t> reached_in_;
    /// By link, the last search that offered it, and at what least cost.
    std::vector<std::pair<std::uint32_t, Cost>> best_offers_;
    std::uint32_t searches_ = 0;
};

}  // namespace weft::repair
