// Routes for a job in which every port sends to all others of its rail.
#pragma once

#include "routing/jobs/choices.hpp"

namespace weft::routing {

class AllToAll {
public:
    /// It copies what it needs of `lfts`, whose routes must arrive.
    AllToAll(const Graph& graph, std::span<const Row> lfts, std::span<const Rail> rails);

    /// The most pairs of ports on one link, as if each link were of the fastest kind that the job uses.
    std::size_t worst_link() const;
    /// Lowers that, as far as `most_moves` allow. Of two moves of one entry, the later counts.
    JobMoves relieve(const PathChoices& choices, std::size_t most_moves);

private:
    struct Senders {
        SwitchId at = 0;
        std::uint32_t ports = 0;
    };
    struct Destination {
        JobPort port;
        std::size_t rail = 0;
        /// By switch, its entry.
        std::vector<std::uint8_t> exits;
    };
    struct Step {
        Destination* to = nullptr;
        LinkId before = 0, after = 0;
        std::uint32_t flows = 0;
    };

    template <typename Visit>
    void follow(const Destination& to, LinkId first, Visit visit) const;
    LinkId exit_of(const Destination& to, SwitchId at) const { return graph_.link_at(at, to.exits[at]); }
    float load(LinkId link, std::uint32_t more = 0) const;
    float worst_load() const;
    void gather(const Destination& to);
    void relieve_above(float limit, Destination& to, const PathChoices& choices);
    void try_other_exits(Destination& to, SwitchId at, const PathChoices& choices);
    void shift(Destination& to, LinkId before, LinkId after, std::uint32_t flows);

    const Graph& graph_;
    /// By rail.
    std::vector<std::vector<Senders>> senders_;
    std::vector<Destination> destinations_;
    /// By link.
    std::vector<std::uint32_t> flows_;
    float least_slowness_ = 1;
    /// A port's own link carries one flow fewer than this.
    std::size_t longest_rail_ = 0;
    /// For one destination: by switch, the flows that leave it, and the switches that have had any.
    std::vector<std::uint32_t> passing_;
    std::vector<SwitchId> passed_;
    std::vector<Step> steps_;
    Links alternatives_;
};

}  // namespace weft::routing
