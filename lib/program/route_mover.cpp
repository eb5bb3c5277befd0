#include "program/route_mover.hpp"

#include "routing/proof/proof.hpp"

namespace weft {
namespace {

/// The plan's rows end at its own last LID.
routing::Row with_sls_up_to(std::uint32_t lid_limit, const routing::Row& sls) {
    if (!sls || sls->size() >= lid_limit) return sls;
    Bytes longer = *sls;
    longer.resize(lid_limit);
    return std::make_shared<const Bytes>(std::move(longer));
}

}  // namespace

Task RouteMover::prepare(std::vector<Place> multicast_exits) {
    std::vector<LftWriter::Update> idle = whole_plan();
    for (std::size_t number = 0; number < idle.size(); ++number)
        if (fabric_[lfts_.planned_switches()[number]].has_active_link()) idle[number] = {};
    co_await lfts_.write(std::move(idle));
    if (!writer_.switches_failed()) co_await work_out_order(multicast_exits);
}

std::vector<LftWriter::Update> RouteMover::whole_plan() const {
    const routing::Tables& tables = *writer_.plan().tables;
    std::vector<LftWriter::Update> updates;
    updates.reserve(tables.lfts.size());
    for (std::size_t number = 0; number < tables.lfts.size(); ++number) {
        const bool has_groups = !tables.groups.empty() && tables.groups[number];
        updates.push_back({tables.lfts[number], has_groups ? tables.groups[number] : no_groups()});
    }
    return updates;
}

std::vector<Place> RouteMover::unsafe_multicast_exits() const {
    std::vector<Place> exits;
    for (const std::uint32_t link : order_->withheld_multicast())
        exits.emplace_back(network_->switches[network_->links[link].from].guid, network_->links[link].port);
    return exits;
}

Task RouteMover::clear(Time until) {
    const SweepContext& context = writer_.context();
    if (!order_->fits_multicast() && writer_.plan().tables->verdict.credit_loop.empty())
        context.events.emit(
            event::kDisruptiveChange,
            "disruptive change: multicast could deadlock with the tables that two adjacent frozen switches keep");
    co_await write_stage(0);
    if (order_->must_drain()) until = context.scheduler.now() + kDrainTime;
    if (order_->paused_lids() > 0)
        context.events.emit(event::kRouting,
                            "pausing some routes while they move, as old and new could deadlock together; {} LIDs",
                            order_->paused_lids());
    if (until <= context.scheduler.now()) co_return;
    Pause drain(context.scheduler, until - context.scheduler.now());
    co_await drain;
}

Task RouteMover::move() {
    for (unsigned stage = 1; !writer_.switches_failed() && stage < order_->stage_count(); ++stage)
        co_await write_stage(stage);
    // Nothing differs any more, but from now on the model shares the plan's rows.
    if (!writer_.switches_failed()) co_await lfts_.write(whole_plan());
}

Task RouteMover::work_out_order(const std::vector<Place>& multicast_exits) {
    const auto tables = tables_on_all_links();
    network_ = tables->network;
    order_ = std::make_shared<routing::WriteOrder>();
    Offload work(writer_.context().scheduler, WorkQueue::urgent,
                 [order = order_, tables, held = holdings(*tables->evidence->wiring, multicast_exits)] {
                     *order = routing::WriteOrder(tables, held);
                 });
    co_await work;
}

/// Old routes may run over links and switches that the plan avoids, and their turns count too.
std::shared_ptr<const routing::Tables> RouteMover::tables_on_all_links() const {
    const Plan& plan = writer_.plan();
    const routing::Tables& planned = *plan.tables;
    if (!plan.avoids_any) return plan.tables;
    auto tables = std::make_shared<routing::Tables>();
    tables->network = build_network(fabric_, plan.lids, plan.settings->max_op_vls);
    const proof::Renumbering change(planned.evidence->wiring, std::make_shared<const proof::Wiring>(tables->network));
    proof::Evidence evidence{change.after, std::nullopt, proof::DependencySet(change.after, 1)};
    if (planned.evidence->dependencies) evidence.dependencies = planned.evidence->dependencies->carried_over(change);
    tables->evidence = std::make_shared<const proof::Evidence>(std::move(evidence));
    for (const weft_switch& entry : tables->network->switches) {
        const Node& node = fabric_[fabric_.find(entry.guid)];
        const std::uint32_t number = plan.number_of(node);
        const LftRow unplanned = node.likely_lft() ? node.likely_lft() : std::make_shared<const Bytes>();
        tables->lfts.push_back(number == WEFT_NONE ? unplanned : planned.lfts[number]);
        if (number == WEFT_NONE)
            tables->groups.push_back(node.groups);
        else
            tables->groups.push_back(planned.groups.empty() ? nullptr : planned.groups[number]);
        if (planned.path_sls.empty()) continue;
        tables->path_sls.push_back(
            number == WEFT_NONE ? nullptr : with_sls_up_to(tables->network->lid_limit, planned.path_sls[number]));
    }
    if (std::ranges::count(tables->groups, nullptr) == std::ssize(tables->groups)) tables->groups.clear();
    tables->aliases = planned.aliases;
    tables->class_count = planned.class_count;
    tables->vl_maps = planned.vl_maps;
    tables->port_classes.resize(tables->network->links.size());
    for (std::size_t link = 0; link < planned.port_classes.size() && planned.class_count > 0; ++link)
        tables->port_classes[change.links[link]] = planned.port_classes[link];
    return tables;
}

routing::Holdings RouteMover::holdings(const routing::Graph& graph, const std::vector<Place>& multicast_exits) const {
    routing::Holdings held;
    // Where the operator has accepted a credit loop, multicast does not pay for it.
    const bool has_loop = !writer_.plan().tables->verdict.credit_loop.empty();
    for (const weft_switch& entry : graph.switches) {
        const Node& node = fabric_[fabric_.find(entry.guid)];
        held.lfts.push_back(node.has_active_link() ? node.lft : nullptr);
        held.groups.push_back(node.has_active_link() ? node.groups : nullptr);
        held.keeps_masks.push_back(has_loop || writer_.context().quarantine.is_frozen({entry.guid, 0}));
        for (const weft_link& link : graph.links.subspan(entry.first_link, entry.link_count))
            held.closed.push_back(node.ports[link.port].state() != PortState::active);
    }
    if (std::ranges::count(held.groups, nullptr) == std::ssize(held.groups)) held.groups.clear();
    for (const auto& [guid, port] : multicast_exits)
        if (const routing::LinkId link = graph.link_at(graph.find_switch(guid), port); link != WEFT_NONE)
            held.multicast.push_back(link);
    return held;
}

Task RouteMover::write_stage(unsigned stage) {
    std::vector<LftWriter::Update> updates(writer_.plan().tables->lfts.size());
    const std::vector<LftRow> rows = order_->rows_after(stage);
    std::vector<routing::GroupRow> groups = order_->groups_after(stage);
    groups.resize(rows.size());
    for (std::size_t number = 0; number < rows.size(); ++number) {
        if (!rows[number] && !groups[number]) continue;
        const std::uint32_t planned = switch_number(*writer_.plan().tables->network, network_->switches[number].guid);
        if (planned != WEFT_NONE) updates[planned] = {rows[number], groups[number], order_->changed_lids(number)};
    }
    co_await lfts_.write(std::move(updates),
                         stage == 0 ? LftWriter::Order::entries_first : LftWriter::Order::groups_first);
}

}  // namespace weft
