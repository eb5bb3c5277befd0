#include "routing/adaptive/pruner.hpp"

#include <utility>

namespace weft::routing {

bool Pruner::prune(const proof::GroupTraffic& traffic) {
    has_pruned_ = false;
    for (const proof::Destination& to : traffic.astray) make_arrive(to);
    for (const proof::TurnUse& use : traffic.uses) avoid(use);
    if (has_pruned_) return true;
    make_static(traffic.astray);
    for (const proof::TurnUse& use : traffic.uses) make_static(use.lids);
    return has_pruned_;
}

PortSet Pruner::choices(SwitchId id, std::uint16_t lid) const {
    const std::uint8_t port = tables_.forwarding(id).port(lid);
    if (port == WEFT_NO_PORT) return {};
    const PortSet* kept = frozen_[id] ? frozen_[id]->ports_for(lid) : nullptr;
    PortSet ports = kept ? *kept : draft_.ports(id, lid);
    return ports.set(port);
}

void Pruner::remove(LinkId link, std::uint16_t lid) {
    has_pruned_ |= draft_.remove(graph_.links[link].from, lid, PortSet().set(graph_.port(link)));
}

/// By switch; WEFT_NONE where the static route does not arrive.
std::vector<std::uint32_t> Pruner::static_hops(const proof::Destination& to) const {
    std::vector<std::uint32_t> hops(graph_.switches.size(), WEFT_NONE);
    std::vector<SwitchId> reached{to.endpoint->attached_to};
    hops[reached.front()] = 0;
    for (std::size_t next = 0; next < reached.size(); ++next) {
        for (const LinkId back : graph_.links_from(reached[next])) {
            const SwitchId from = graph_.to(back);
            if (hops[from] != WEFT_NONE || !is_static(graph_.links[back].reverse, to.lid)) continue;
            hops[from] = hops[reached[next]] + 1;
            reached.push_back(from);
        }
    }
    return hops;
}

/// Searches depth first. Empty if there is none.
std::vector<LinkId> Pruner::find_loop(std::uint16_t lid) const {
    enum class Mark : std::uint8_t { unseen, on_path, done };
    std::vector<Mark> marks(graph_.switches.size(), Mark::unseen);
    std::vector<LinkId> path;
    const auto search = [&](const auto& self, SwitchId at) -> bool {
        if (marks[at] != Mark::unseen) return marks[at] == Mark::on_path;
        marks[at] = Mark::on_path;
        const PortSet ports = choices(at, lid);
        for (const LinkId link : graph_.links_from(at)) {
            if (!ports[graph_.port(link)]) continue;
            path.push_back(link);
            if (self(self, graph_.to(link))) return true;
            path.pop_back();
        }
        marks[at] = Mark::done;
        return false;
    };
    for (const SwitchId id : graph_.switch_ids()) {
        if (!search(search, id)) continue;
        const SwitchId start = graph_.to(path.back());
        path.erase(path.begin(), std::ranges::find(path, start, [&](LinkId link) { return graph_.links[link].from; }));
        break;
    }
    return path;
}

void Pruner::make_arrive(const proof::Destination& to) {
    const std::vector<std::uint32_t> hops = static_hops(to);
    for (const LinkId link : graph_.link_ids())
        if (hops[graph_.to(link)] == WEFT_NONE && hops[graph_.links[link].from] != WEFT_NONE) remove(link, to.lid);
    const auto hops_added = [&](LinkId link) {
        return std::int64_t{hops[graph_.to(link)]} - hops[graph_.links[link].from];
    };
    while (true) {
        std::vector<LinkId> loop = find_loop(to.lid);
        std::erase_if(loop, [&](LinkId link) { return must_stay(link, to.lid); });
        if (loop.empty()) return;
        remove(std::ranges::max(loop, {}, hops_added), to.lid);
    }
}

/// LIDs share groups, so those that leave no choice come first. What they remove may be enough for the others.
void Pruner::avoid(const proof::TurnUse& use) {
    const LinkId in = use.turn.from.link;
    const LinkId out = use.turn.to.link;
    for (const bool is_forced : {true, false}) {
        for (const proof::Destination& to : use.lids) {
            if ((must_stay(in, to.lid) || must_stay(out, to.lid)) != is_forced) continue;
            if (!is_choice(in, to.lid) || !is_choice(out, to.lid)) continue;
            if (!must_stay(in, to.lid))
                remove(in, to.lid);
            else if (!must_stay(out, to.lid))
                remove(out, to.lid);
            else
                keep_away_from(graph_.links[in].from, to.lid);
        }
    }
}

/// For a switch whose static route is safe only as long as no group leads hosts' packets to it.
void Pruner::keep_away_from(SwitchId id, std::uint16_t lid) {
    std::vector<SwitchId> avoided{id};
    for (std::size_t next = 0; next < avoided.size(); ++next) {
        for (const LinkId back : graph_.links_from(avoided[next])) {
            const LinkId link = graph_.links[back].reverse;
            if (!is_choice(link, lid)) continue;
            if (!must_stay(link, lid))
                remove(link, lid);
            else if (std::ranges::count(avoided, graph_.to(back)) == 0)
                avoided.push_back(graph_.to(back));
        }
    }
}

void Pruner::make_static(const proof::AlikeLids& lids) {
    for (const proof::Destination& to : lids)
        for (const SwitchId id : graph_.switch_ids()) has_pruned_ |= draft_.remove(id, to.lid, PortSet().set());
}

}  // namespace weft::routing
