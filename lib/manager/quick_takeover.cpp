#include "manager/quick_takeover.hpp"

#include "discover/pkey_reader.hpp"
#include "discover/spot_check.hpp"
#include "manager/planner.hpp"
#include "manager/virtual_setup.hpp"
#include "program/pkey_writer.hpp"
#include "program/sm_lid_writer.hpp"

namespace weft {
namespace {

Fabric with_copied_lfts(Fabric fabric, const State& state) {
    for (Node& node : fabric.nodes) {
        const auto copied = state.lfts()->find(node.guid);
        node.lft = copied == state.lfts()->end() ? nullptr : copied->second;
        node.presumed_lft = nullptr;
    }
    return fabric;
}

/// The policy may be newer than the look, and no path or group may be given on a key that has been taken away.
void drop_revoked_keys(const SweepContext& context) {
    PKeyPlan policy(context.fabric, *context.settings);
    PKeyLedger ledger(context);
    for (const PortRef port : context.fabric.end_ports())
        if (const PKeyTable& held = context.fabric[port].pkeys)
            context.held[port].pkeys = ledger.share(without_revoked(*held, policy.keys_of(port)));
    for (const PortRef port : context.fabric.end_ports()) {
        if (!context.fabric[port].virtualization) continue;
        Virtualization held = *context.fabric[port].virtualization;
        for (std::vector<VirtualPort>* guests : {&held.ports, &held.waiting})
            for (VirtualPort& guest : *guests)
                if (guest.pkeys)
                    guest.pkeys = ledger.share(without_revoked(*guest.pkeys, policy.keys_of_virtual(guest.guid)));
        context.held[port].virtualization = std::make_shared<const Virtualization>(std::move(held));
    }
}

/// The proof tells which SLs may be given out.
TaskFor<Plan> plan_from_copy(const Services& services) {
    const PlanInput input = first_plan_input(services, std::make_shared<const Fabric>(services.context.fabric));
    const auto plan = std::make_shared<Plan>();
    Offload work(services.context.scheduler, WorkQueue::urgent, [input, plan] {
        NoEvents no_events;
        *plan = make_plan(input, no_events);
    });
    co_await work;
    co_return std::move(*plan);
}

Task become_full_member(const SweepContext& context, const Plan& plan) {
    // The tables are read again, since those of the last look may be old.
    const PortRef own = context.fabric.local;
    context.held[own].written = {};
    if (const PortRef peer = context.fabric[own].peer) context.held[peer].written = {};
    Writer writer(context, plan);
    co_await write_own_pkeys(writer);
}

void report_delay(const Services& services, std::string_view cause) {
    services.context.events.emit(event::kOtherManager.at(Level::info), "reading the whole fabric first, as {}", cause);
}

bool has_won(const Services& services) { return services.election.may_write() && !services.queue.has(Reason::restart); }

Task serve_hosts(const Services& services, std::vector<PortRef> ports, Time started) {
    SweepContext& context = services.context;
    const Fabric& fabric = context.fabric;
    drop_revoked_keys(context);
    const Plan plan = co_await plan_from_copy(services);
    if (!has_won(services)) co_return;
    if (!plan.is_routed || !plan.tables->adopted || plan.sm_lid != fabric[fabric.local].lid())
        co_return report_delay(services, "the copied routes do not fit the last look at it");
    admit_virtual_ports(services, plan);
    if (!is_full_member(fabric)) co_await become_full_member(context, plan);
    if (!has_won(services) || !is_full_member(fabric)) co_return;
    services.publisher.publish_copy(std::make_shared<const Snapshot>(fabric, plan.tables));
    // The switches go on naming the old master, which tells the sweep whose tables they hold.
    std::erase_if(ports, [](PortRef port) { return port.number == 0; });
    co_await write_sm_lids(context, plan, ports);
    services.reregistration.tell_virtual_ports(ports);
    context.events.emit(event::kOtherManager.at(Level::info),
                        "serving {} hosts from the copy of the last master's state after {:.0f} ms; now checking it "
                        "against the devices",
                        ports.size(), in_milliseconds(context.scheduler.now() - started));
}

}  // namespace

TaskFor<bool> take_over_from_copy(const Services& services, std::shared_ptr<const Fabric> last_look) {
    const auto lfts = services.state.lfts();
    if (!lfts || lfts->empty() || !services.state.routing()) co_return false;
    const Time started = services.context.scheduler.now();
    services.observer.assume(with_copied_lfts(*last_look, services.state));
    SpotCheck check(services.context);
    const std::string objection = co_await check.run();
    if (!objection.empty()) {
        report_delay(services, objection);
        co_return false;
    }
    co_await services.election.hold(true, services.context.fabric.node_ids());
    if (!has_won(services)) co_return false;
    co_await services.sharing.begin_term();
    if (services.state.lfts() == lfts)
        co_await serve_hosts(services, check.confirmed(), started);
    else
        report_delay(services, "another manager had a newer copy");
    co_return true;
}

}  // namespace weft
