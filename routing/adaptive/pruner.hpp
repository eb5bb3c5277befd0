// Takes out of a draft the ports that the proof has objected to. Static ports, and frozen switches' groups, must stay.
#pragma once

#include "routing/adaptive/group_draft.hpp"
#include "routing/proof/group_traffic.hpp"

namespace weft::routing {

class Pruner {
public:
    /// `frozen` is by switch, and null for most.
    Pruner(const Graph& graph, const Tables& tables, const std::vector<GroupRow>& frozen, GroupDraft& draft)
        : graph_(graph), tables_(tables), frozen_(frozen), draft_(draft) {}

    /// Returns false if there is nothing left to take out.
    bool prune(const proof::GroupTraffic& traffic);

private:
    LinkId static_link(SwitchId id, std::uint16_t lid) const {
        return graph_.link_at(id, tables_.forwarding(id).port(lid));
    }
    bool is_static(LinkId link, std::uint16_t lid) const { return static_link(graph_.links[link].from, lid) == link; }
    /// With the static port.
    PortSet choices(SwitchId id, std::uint16_t lid) const;
    bool is_choice(LinkId link, std::uint16_t lid) const {
        return choices(graph_.links[link].from, lid)[graph_.port(link)];
    }
    bool must_stay(LinkId link, std::uint16_t lid) const {
        return is_static(link, lid) || frozen_[graph_.links[link].from];
    }
    void remove(LinkId link, std::uint16_t lid);

    std::vector<std::uint32_t> static_hops(const proof::Destination& to) const;
    std::vector<LinkId> find_loop(std::uint16_t lid) const;
    void make_arrive(const proof::Destination& to);
    void avoid(const proof::TurnUse& use);
    void keep_away_from(SwitchId id, std::uint16_t lid);
    void make_static(const proof::AlikeLids& lids);

    const Graph& graph_;
    const Tables& tables_;
    const std::vector<GroupRow>& frozen_;
    GroupDraft& draft_;
    bool has_pruned_ = false;
};

}  // namespace weft::routing
