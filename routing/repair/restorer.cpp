#include "routing/repair/restorer.hpp"

namespace weft::repair {
namespace {

class Restorer {
public:
    Restorer(const DraftRoutes& routes, const Change& change, proof::DependencyGraph* dependencies)
        : routes_(routes),
          change_(change),
          dependencies_(dependencies),
          home_ports_(routes.graph.switches.size(), WEFT_NO_PORT) {}

    /// Unless `is_due`, only if a home route crosses a link that has returned.
    void restore(const proof::Destination& to, std::span<const Change::Entry> entries, bool is_due) {
        std::vector<SwitchId> displaced;
        for (const Change::Entry& entry : entries) {
            const SwitchId id = change_.entry_switches[entry.at];
            if (id == WEFT_NONE || id == to.endpoint->attached_to || routes_.draft.port(id, to.lid) == entry.port)
                continue;
            home_ports_[id] = entry.port;
            displaced.push_back(id);
        }
        std::vector<SwitchId> whole;
        for (const SwitchId id : displaced) {
            const HomeRoute route = follow_home_route(id, to);
            if (route != HomeRoute::broken) whole.push_back(id);
            is_due |= route == HomeRoute::crosses_returned_link;
        }
        if (is_due) swap_entries(whole, to.lid);
        if (is_due && !is_allowed(whole, to)) swap_entries(whole, to.lid);
        for (const SwitchId id : displaced) home_ports_[id] = WEFT_NO_PORT;
    }

private:
    enum class HomeRoute { broken, whole, crosses_returned_link };

    HomeRoute follow_home_route(SwitchId at, const proof::Destination& to) const {
        const routing::Graph& graph = routes_.graph;
        HomeRoute route = HomeRoute::whole;
        for (std::size_t hops = 0; at != to.endpoint->attached_to; ++hops) {
            const bool is_displaced = home_ports_[at] != WEFT_NO_PORT;
            const LinkId link = is_displaced ? graph.link_at(at, home_ports_[at]) : routes_.link_from(at, to.lid);
            if (link == WEFT_NONE || hops == graph.switches.size()) return HomeRoute::broken;
            if (is_displaced && change_.is_throttled[link]) return HomeRoute::broken;
            if (change_.has_returned[link]) route = HomeRoute::crosses_returned_link;
            at = graph.to(link);
        }
        return route;
    }

    void swap_entries(const std::vector<SwitchId>& switches, std::uint16_t lid) {
        for (const SwitchId id : switches) {
            const std::uint8_t port = routes_.draft.port(id, lid);
            routes_.draft.set(id, lid, home_ports_[id]);
            home_ports_[id] = port;
        }
    }

    bool is_allowed(const std::vector<SwitchId>& restored, const proof::Destination& to) {
        if (!dependencies_) return true;
        Turns turns;
        return routes_.add_host_turns(routes_.with_upstream(restored, to.lid), to, turns) &&
               dependencies_->try_add(turns);
    }

    const DraftRoutes& routes_;
    const Change& change_;
    proof::DependencyGraph* dependencies_;
    /// By switch, for the LID at hand. WEFT_NO_PORT where the entry is at home.
    std::vector<std::uint8_t> home_ports_;
};

}  // namespace

void restore_home_routes(const DraftRoutes& routes, const Change& change, proof::DependencyGraph* dependencies) {
    if (!change.has_returned_links && change.arrived.empty()) return;
    enum class Lid : std::uint8_t { old, returned, fresh };
    std::vector<Lid> kinds(routes.graph.lid_limit, Lid::old);
    for (const proof::Destination& to : change.arrived) kinds[to.lid] = Lid::returned;
    for (const proof::Destination& to : change.new_lids) kinds[to.lid] = Lid::fresh;
    Restorer restorer(routes, change, dependencies);
    for (const proof::Destination& to : proof::destinations_by_lid(routes.graph)) {
        if (!to.endpoint || kinds[to.lid] == Lid::fresh) continue;
        const bool has_returned = kinds[to.lid] == Lid::returned;
        if (has_returned || change.has_returned_links)
            restorer.restore(to, change.home_entries(to.lid), has_returned || !change.lacks_links);
    }
}

}  // namespace weft::repair
