#include "manager/planner.hpp"

#include "plan/lid_assignment.hpp"

namespace weft {
namespace {

bool is_same(const routing::Network& a, const routing::Network& b) {
    return std::ranges::equal(a.switches, b.switches, {}, &weft_switch::guid, &weft_switch::guid) &&
           std::ranges::equal(a.links, b.links,
                              [](const weft_link& x, const weft_link& y) {
                                  return std::tie(x.from, x.to, x.port, x.peer_port, x.mbps, x.vls) ==
                                         std::tie(y.from, y.to, y.port, y.peer_port, y.mbps, y.vls);
                              }) &&
           std::ranges::equal(a.endpoints, b.endpoints, [](const weft_endpoint& x, const weft_endpoint& y) {
               return std::tie(x.guid, x.attached_to, x.port, x.lid, x.lid_count, x.kind) ==
                      std::tie(y.guid, y.attached_to, y.port, y.lid, y.lid_count, y.kind);
           });
}

}  // namespace

void Planner::use(std::shared_ptr<const routing::Router> router) {
    must_reroute_ |= router_ && router_->fingerprint() != router->fingerprint();
    router_ = std::move(router);
}

void Planner::forget() {
    tables_ = nullptr;
    plan_.reset();
    passed_over_.clear();
    problems_.clear();
}

Task Planner::update() {
    const Fabric& fabric = context_.fabric;
    Plan plan{context_.settings, assign_lids(fabric, memory_.lids(), *context_.settings, is_first_)};
    is_first_ = false;
    memory_.remember(plan.lids);
    plan.sm_lid = plan.lids[fabric[fabric.local].guid].first;
    const auto network = build_network(fabric, plan.lids, plan.settings->max_op_vls, find_misfits(plan.lids));

    rerouted_ = std::exchange(must_reroute_, false) || !tables_ || !is_same(*tables_->network, *network);
    if (rerouted_) {
        const auto outcome = std::make_shared<routing::Outcome>();
        Offload routing(context_.scheduler, [outcome, network, router = router_, previous = tables_] {
            *outcome = router->route(network, previous.get());
        });
        co_await routing;
        report(*outcome);
        if (!outcome->tables) {
            plan_.reset();
            must_reroute_ = true;
            co_return;
        }
        tables_ = outcome->tables;
    }
    plan.tables = tables_;
    plan_ = std::move(plan);
}

Avoided Planner::find_misfits(const LidMap& lids) {
    const Fabric& fabric = context_.fabric;
    Avoided avoided = context_.quarantine.avoided();
    std::vector<std::string> problems;
    unsigned top = 0;
    for (const auto& [guid, range] : lids) top = std::max<unsigned>(top, range.first + range.count - 1);
    std::vector<PortRef> without_lid;
    for (const PortRef port : fabric.end_ports()) {
        const Node& node = fabric[port.node];
        const bool has_lid = lids.contains(fabric[port].guid);
        if (!has_lid) without_lid.push_back(port);
        if (!node.is_switch()) continue;
        const unsigned capacity = node.switch_info[IB_SW_LINEAR_FDB_CAP_F];
        if (capacity <= top || !has_lid) avoided.nodes.insert(node.guid);
        if (capacity <= top)
            problems.push_back(
                fmt::format("switch {} is left out: its table holds {} LIDs, and the highest in use is "
                            "{}; replace it, or lower lmc",
                            node.name(), capacity, top));
    }
    if (!without_lid.empty())
        problems.push_back(
            fmt::format("the subnet is out of LIDs, so {} ports are left out, among them {}; lower lmc, "
                        "or split the subnet",
                        without_lid.size(), fabric.name(without_lid[0])));
    report(std::move(problems));
    return avoided;
}

void Planner::report(std::vector<std::string> problems) {
    for (const std::string& problem : problems)
        if (std::ranges::count(problems_, problem) == 0) context_.log(Level::error, "{}", problem);
    problems_ = std::move(problems);
}

void Planner::report(const routing::Outcome& outcome) {
    passed_over_ = outcome.passed_over;
    for (const auto& [engine, reason] : passed_over_)
        context_.log(Level::warning, "routing engine {} passed over: {}", engine, reason);
    if (!outcome.tables)
        context_.log(Level::error,
                     "no routing engine can route this fabric, so its tables stay as they are; "
                     "mend the fabric or change routing_engine");
    else if (!tables_ || tables_->engine != outcome.tables->engine ||
             tables_->explanation != outcome.tables->explanation)
        context_.log(Level::info, "routing with {}: {}", outcome.tables->engine, outcome.tables->explanation);
}

}  // namespace weft
