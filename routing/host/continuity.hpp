// How a Router follows a change of the network.
//
// As far as the engine has left it to the host, routes are mended around what is lost, given back to what returns,
// and moved onto what is new. The engine is asked for what only it can know, and routes anew only if all else fails.
#pragma once

#include <functional>

#include "routing/host/router.hpp"
#include "routing/repair/repair.hpp"

namespace weft::routing {

class Continuity {
public:
    /// Whether tables can be followed at all.
    static bool applies(const Network& network, const Tables& previous);

    /// `router` and `previous` must outlive this.
    Continuity(const Router& router, const std::shared_ptr<const Network>& network, const Tables& previous);

    Outcome follow();
    /// Null unless the change is only a loss, and can be mended without an engine.
    std::shared_ptr<const Tables> mend();
    /// For an unchanged network, of which `best` is a fresh routing.
    std::shared_ptr<const Tables> rebalance(const std::shared_ptr<const Tables>& best);

private:
    bool is_left_to_us() const;
    bool is_mostly_new() const;
    const Outcome& fresh();
    Outcome route_anew(std::string note);
    Outcome try_preferred_engines() const;
    std::shared_ptr<const Tables> ask_for_advice();
    std::shared_ptr<const Tables> ask_for_positions();
    /// These throw an Error with the cause.
    Tables mend_routes(const Tables* advice) const;
    Tables mend_with(const Tables* advice, repair::Effort effort) const;
    std::function<void()> checkpoint() const;
    Tables spread_load(Tables tables) const;
    Tables with_moved_routes(const Tables& tables, std::vector<Row> lfts, bool is_for_good) const;

    const Router& router_;
    const Tables& previous_;
    const repair::Change change_;
    std::uint32_t left_to_host_;
    std::optional<Outcome> fresh_;
};

/// By switch, its uplink if that still exists.
std::vector<std::uint32_t> find_links(const Graph& graph, const std::vector<Uplink>& uplinks);

}  // namespace weft::routing
