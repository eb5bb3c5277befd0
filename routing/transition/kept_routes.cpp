#include "routing/transition/kept_routes.hpp"

#include "routing/proof/changed_entries.hpp"
#include "routing/proof/proof.hpp"
#include "routing/repair/draft.hpp"
#include "routing/transition/multicast_turns.hpp"

namespace weft::routing {
namespace {

/// Grows the tree of one LID's routes outwards from its exits.
class KeptTree {
public:
    /// `dependencies` is null where nothing can be proved.
    KeptTree(const Graph& graph, const KeptRoutes& kept, std::uint16_t lid, proof::DependencyGraph* dependencies)
        : graph_(graph),
          kept_(kept),
          lid_(lid),
          dependencies_(dependencies),
          ports_(graph.switches.size(), WEFT_NO_PORT) {
        for (const auto& [id, port] : kept.exits)
            if (held_port(id) == port) set_port(id, port);
        follow_held_routes();
    }

    void reroute() {
        // Breadth first: a switch that gets its port joins the end of the list.
        std::size_t next = 0;
        while (next < settled_.size()) {
            for (const LinkId outwards : graph_.links_from(settled_[next++])) {
                const LinkId link = graph_.links[outwards].reverse;
                if (!kept_.frozen[graph_.links[link].from] && try_link(link)) follow_held_routes();
            }
        }
    }

    std::uint8_t port(SwitchId id) const { return kept_.frozen[id] ? held_port(id) : ports_[id]; }

private:
    std::uint8_t held_port(SwitchId id) const { return Forwarding(kept_.held[id]).port(lid_); }

    void set_port(SwitchId id, std::uint8_t port) {
        ports_[id] = port;
        settled_.push_back(id);
    }

    void follow_held_routes() {
        for (; followed_ < settled_.size(); ++followed_) {
            for (const LinkId outwards : graph_.links_from(settled_[followed_])) {
                const LinkId link = graph_.links[outwards].reverse;
                if (held_port(graph_.links[link].from) == graph_.port(link)) try_link(link);
            }
        }
    }

    /// `link` leads to a settled switch.
    bool try_link(LinkId link) {
        const SwitchId from = graph_.links[link].from;
        if (ports_[from] != WEFT_NO_PORT) return false;
        if (dependencies_ && graph_.hosts()[from] > 0 && !dependencies_->try_add(turns_from(link))) return false;
        set_port(from, graph_.port(link));
        return true;
    }

    std::vector<proof::Dependency> turns_from(LinkId link) const {
        std::vector<proof::Dependency> turns;
        while (true) {
            const LinkId next = graph_.link_at(graph_.to(link), ports_[graph_.to(link)]);
            if (next == WEFT_NONE) return turns;
            turns.push_back({{link, 0}, {next, 0}});
            link = next;
        }
    }

    const Graph& graph_;
    const KeptRoutes& kept_;
    std::uint16_t lid_;
    proof::DependencyGraph* dependencies_;
    /// By switch. WEFT_NO_PORT until its port is chosen.
    std::vector<std::uint8_t> ports_;
    std::vector<SwitchId> settled_;
    std::size_t followed_ = 0;
};

}  // namespace

std::shared_ptr<const Tables> with_kept_routes(const Tables& planned, const KeptRoutes& kept) {
    const auto evidence = std::make_shared<proof::Evidence>(*planned.evidence);
    evidence->has_foreign_turns = true;
    const Graph& graph = *evidence->wiring;
    const bool is_provable = !planned.uses_lanes() && evidence->dependencies;
    if (is_provable) add_tree_turns(planned, *evidence->dependencies);
    repair::Draft draft(planned.lfts, std::max<std::uint32_t>(graph.lid_limit, kept.lids.back() + 1));
    for (const std::uint16_t lid : kept.lids) {
        KeptTree tree(graph, kept, lid, is_provable ? &*evidence->dependencies : nullptr);
        if (!planned.uses_lanes()) tree.reroute();
        for (const SwitchId id : graph.switch_ids()) draft.set(id, lid, tree.port(id));
    }
    const auto tables = std::make_shared<Tables>(planned);
    tables->lfts = draft.rows();
    tables->evidence = evidence;
    return tables;
}

}  // namespace weft::routing
