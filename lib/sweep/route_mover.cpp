#include "sweep/route_mover.hpp"

#include "routing/proof/proof.hpp"

namespace weft {
namespace {
/// For packets that took a cleared entry to leave the fabric. A stalled link may hold one for its whole
/// head-of-queue lifetime, but a pause that long would break connections, and the same lifetime ends a deadlock.
constexpr auto kDrainTime = 20ms;
}  // namespace

Task RouteMover::prepare() {
    const routing::Tables& tables = *writer_.plan().tables;
    co_await lfts_.prepare();
    std::vector<LftRow> idle = tables.lfts;
    for (std::size_t number = 0; number < idle.size(); ++number)
        if (fabric_[fabric_.find(tables.network->switches[number].guid)].has_active_link()) idle[number] = nullptr;
    co_await lfts_.write(std::move(idle));
    if (writer_.switches_failed()) co_return;
    co_await work_out_order();
    co_await write_stage(0);
    if (!order_->must_drain()) co_return;
    if (order_->paused_lids() > 0)
        writer_.context().log(Level::info,
                              "pausing some routes while they move, as old and new could deadlock together; {} LIDs",
                              order_->paused_lids());
    Pause drain(writer_.context().scheduler, kDrainTime);
    co_await drain;
}

Task RouteMover::move() {
    for (unsigned stage = 1; !writer_.switches_failed() && stage < order_->stage_count(); ++stage)
        co_await write_stage(stage);
    // Nothing differs any more, but from now on the model shares the plan's rows.
    if (!writer_.switches_failed()) co_await lfts_.write(writer_.plan().tables->lfts);
}

Task RouteMover::work_out_order() {
    const auto tables = tables_on_all_links();
    network_ = tables->network;
    order_ = std::make_shared<routing::WriteOrder>();
    Offload work(writer_.context().scheduler,
                 [order = order_, tables, held = holdings(*network_)] { *order = routing::WriteOrder(tables, held); });
    co_await work;
}

/// Old routes may run over links and switches that the plan avoids, and their turns count too.
std::shared_ptr<const routing::Tables> RouteMover::tables_on_all_links() const {
    const Plan& plan = writer_.plan();
    const routing::Tables& planned = *plan.tables;
    if (!plan.avoids_any || !planned.evidence || !planned.evidence->dependencies) return plan.tables;
    auto tables = std::make_shared<routing::Tables>();
    tables->network = build_network(fabric_, plan.lids, plan.settings->max_op_vls);
    const proof::Renumbering change(planned.evidence->wiring, std::make_shared<const proof::Wiring>(tables->network));
    tables->evidence = std::make_shared<const proof::Evidence>(proof::Evidence{
        change.after, planned.evidence->dependencies->carried_over(change), proof::DependencySet(change.after, 1)});
    for (const weft_switch& entry : tables->network->switches) {
        const Node& node = fabric_[fabric_.find(entry.guid)];
        const std::uint32_t number = plan.number_of(node);
        const LftRow unplanned = node.likely_lft() ? node.likely_lft() : std::make_shared<const Bytes>();
        tables->lfts.push_back(number == WEFT_NONE ? unplanned : planned.lfts[number]);
        if (planned.path_sls.empty()) continue;
        tables->path_sls.push_back(number == WEFT_NONE ? nullptr : planned.path_sls[number]);
    }
    tables->class_count = planned.class_count;
    tables->vl_maps = planned.vl_maps;
    tables->port_classes.resize(tables->network->links.size());
    for (std::size_t link = 0; link < planned.port_classes.size() && planned.class_count > 0; ++link)
        tables->port_classes[change.links[link]] = planned.port_classes[link];
    // SL rows are as long as the plan's LIDs go.
    if (!planned.path_sls.empty() && tables->network->lid_limit != planned.network->lid_limit) return plan.tables;
    return tables;
}

routing::Holdings RouteMover::holdings(const routing::Network& network) const {
    routing::Holdings held;
    for (const weft_switch& entry : network.switches) {
        const Node& node = fabric_[fabric_.find(entry.guid)];
        held.lfts.push_back(node.has_active_link() ? node.lft : nullptr);
        for (const weft_link& link : std::span(network.links).subspan(entry.first_link, entry.link_count))
            held.closed.push_back(node.ports[link.port].state() != PortState::active);
    }
    return held;
}

Task RouteMover::write_stage(unsigned stage) {
    std::vector<LftRow> rows(writer_.plan().tables->lfts.size());
    const std::vector<LftRow> changed = order_->rows_after(stage);
    for (std::size_t number = 0; number < changed.size(); ++number) {
        const std::uint32_t planned = switch_number(*writer_.plan().tables->network, network_->switches[number].guid);
        if (planned != WEFT_NONE) rows[planned] = changed[number];
    }
    co_await lfts_.write(std::move(rows));
}

}  // namespace weft
