#include "program/adaptive_hosts.hpp"

#include "mad/adaptive.hpp"
#include "plan/adaptive_plan.hpp"
#include "plan/port_plan.hpp"
#include "program/adaptive_trials.hpp"

namespace weft {
namespace {

/// One odd host must not keep adaptive routing from the others of its model.
constexpr unsigned kMostFailedHosts = 3;

std::uint16_t planned_sls(const Plan& plan) {
    return plan.adaptive && !plan.adaptive->adaptivity.switches.empty() ? reordered_sls(*plan.settings) : 0;
}

/// Those that can be told, and have a LID.
std::vector<PortRef> hosts_where(const Writer& writer, const std::function<bool(std::uint16_t held)>& is_due) {
    const Fabric& fabric = writer.fabric();
    std::vector<PortRef> hosts;
    for (const NodeId id : writer.nodes())
        for (unsigned number = 1; !fabric[id].is_switch() && number <= fabric[id].port_count(); ++number) {
            const Port& port = fabric[id].ports[number];
            if (port.written.reordering_known && port.takes_reordered && !port.refuses_reordered_sls && port.peer &&
                is_due(port.reordered_sls) && writer.plan().lids.contains(port.guid))
                hosts.push_back({id, static_cast<std::uint8_t>(number)});
        }
    return hosts;
}

/// Without the field that only tells the device which of the others to heed.
Attribute kept_fields(Attribute info) {
    info.set(IB_MLNX_EXT_PORT_STATE_CHG_ENABLE_F, 0);
    return info;
}

/// The host leaves the model with its link, so the facing port keeps the record. Otherwise the host would lose its link
/// each time that it returned.
TaskFor<bool> has_lost_link(Writer& writer, PortRef host) {
    const Fabric& fabric = writer.fabric();
    const PortRef facing = fabric[host].peer;
    if (!fabric[facing.node].is_switch()) co_return false;
    TrialSmps smps(writer, facing);
    const Reply info = co_await smps.get(SmpAttribute::port_info, fabric.port_info_modifier(facing));
    if (!info.ok() || state_of(info.data) >= fabric[facing].state()) co_return false;
    writer.held()[facing].refuses_reordered_sls = true;
    writer.held()[host].refuses_reordered_sls = true;
    writer.context().events.emit(event::kAdaptiveRouting.at(Level::warning).on(fabric.place(host)),
                                 "{} lost its link at a Set of {}, and gets no other", fabric.name(host),
                                 attribute_name(SmpAttribute::mellanox_port_info));
    co_return true;
}

/// A host that keeps no Set at all is only sick, and gets another try when it has recovered.
TaskFor<bool> takes_other_sets(Writer& writer, PortRef host) {
    TrialSmps smps(writer, host);
    const std::uint32_t modifier = writer.fabric().port_info_modifier(host);
    const Attribute unchanged = port_info_for_set(writer.fabric()[host].info, PortState::unchanged);
    Attribute changed = unchanged;
    changed.set(IB_PORT_SUBN_TIMEOUT_F, unchanged[IB_PORT_SUBN_TIMEOUT_F] ^ 1);
    const std::array steps{changed, unchanged};
    for (const Attribute& info : steps) {
        const Reply held = co_await smps.set_and_get(SmpAttribute::port_info, modifier, info);
        if (held.ok() && held.data[IB_PORT_SUBN_TIMEOUT_F] == info[IB_PORT_SUBN_TIMEOUT_F]) continue;
        writer.held()[host].written.port_info = 0;
        writer.fail(host, SmpAttribute::port_info, held);
        co_return false;
    }
    co_return true;
}

/// The rest of the attribute is written back as it was read.
Task tell_host(Writer& writer, PortRef port, std::uint16_t sls) {
    constexpr SmpAttribute kAttribute = SmpAttribute::mellanox_port_info;
    TrialSmps smps(writer, port);
    HeldPort& held = writer.held()[port];
    const Reply before = co_await smps.get(kAttribute, port.number);
    Attribute wanted = before.data;
    kReorderedSls.write(wanted.bytes, sls);
    Reply after = before;
    if (before.ok()) after = co_await smps.set_and_get(kAttribute, port.number, wanted);
    if (after.ok() && kept_fields(after.data) == kept_fields(wanted)) {
        held.reordered_sls = sls;
        co_return;
    }
    bool is_harmed = false;
    if (before.ok()) is_harmed = co_await has_lost_link(writer, port);
    if (is_harmed) co_return;
    const Reply is_there = co_await smps.get(SmpAttribute::node_info, 0);
    if (!is_there.answered) co_return writer.fail(port, SmpAttribute::port_info, is_there);
    if (before.ok() && (!after.ok() || after.data != before.data))
        co_await smps.set_and_get(kAttribute, port.number, before.data);
    const bool is_well = co_await takes_other_sets(writer, port);
    if (!is_well) co_return;
    held.refuses_reordered_sls = true;
    writer.context().events.emit(event::kAdaptiveRouting.at(Level::warning).on(writer.fabric().place(port)),
                                 "{} {}, and is set back", writer.fabric().name(port),
                                 unexpected_answer(kAttribute, wanted, after));
}

Task tell_hosts(Writer& writer, std::vector<PortRef> hosts, std::function<std::uint16_t(std::uint16_t held)> sls_for) {
    const Fabric& fabric = writer.fabric();
    std::erase_if(hosts, [&](PortRef port) { return !writer.is_writable(port); });
    Trials trials{.most_failures = kMostFailedHosts};
    trials.record_of = [&](PortRef port) {
        const Port& host = fabric[port];
        if (host.peer && fabric[host.peer].refuses_reordered_sls) return Trials::Record::harmed;
        if (host.refuses_reordered_sls) return Trials::Record::failed;
        const bool holds_them = host.takes_reordered && host.reordered_sls == sls_for(host.reordered_sls);
        return holds_them ? Trials::Record::passed : Trials::Record::untried;
    };
    trials.change = [&](PortRef port) { return tell_host(writer, port, sls_for(fabric[port].reordered_sls)); };
    trials.leave_alone = [&](PortRef port, PortRef) { writer.held()[port].refuses_reordered_sls = true; };
    co_await change_after_trials(writer, trials, std::move(hosts));
}

}  // namespace

TaskFor<bool> announce_reordered_sls(Writer& writer) {
    const std::uint16_t sls = planned_sls(writer.plan());
    if (sls == 0) co_return true;
    const auto lacks_some = [sls](std::uint16_t held) { return (sls & ~held) != 0; };
    const std::vector<PortRef> hosts = hosts_where(writer, lacks_some);
    const std::function<std::uint16_t(std::uint16_t)> with_them = [sls](std::uint16_t held) { return held | sls; };
    co_await tell_hosts(writer, hosts, with_them);
    bool are_all_told = true;
    for (const PortRef port : hosts) {
        HeldPort& host = writer.held()[port];
        // One that has failed some Set is not made Active.
        const bool stays_idle = !writer.is_writable(port) && host.state() != PortState::active;
        if (!lacks_some(host.reordered_sls) || stays_idle) continue;
        are_all_told = false;
        if (!writer.is_writable(port)) host.written.reordering_known = false;
    }
    co_return are_all_told;
}

TaskFor<bool> confirm_reordered_sls(Writer& writer, std::vector<PortRef> started) {
    const Fabric& fabric = writer.fabric();
    bool are_all_told = true;
    for (const PortRef port : started) {
        if (fabric[port].reordered_sls == 0 || !writer.is_writable(port)) continue;
        writer.get(port, SmpAttribute::mellanox_port_info, port.number, [&, port](const Attribute& info) {
            HeldPort& host = writer.held()[port];
            const std::uint16_t sls = kReorderedSls.read(info.bytes);
            if (sls == host.reordered_sls) return;
            host.reordered_sls = sls;
            // Its P_Keys have gone the same way.
            host.written.pkeys_known = false;
            host.written.pkeys = 0;
            are_all_told = false;
        });
    }
    co_await writer.done();
    co_return are_all_told;
}

Task withdraw_reordered_sls(Writer& writer) {
    const Plan& plan = writer.plan();
    if (plan.adaptive && !plan.adaptive->adaptivity.frozen.empty()) co_return;
    const std::uint16_t sls = planned_sls(plan);
    const std::vector<PortRef> hosts = hosts_where(writer, [sls](std::uint16_t held) { return (held & ~sls) != 0; });
    const std::function<std::uint16_t(std::uint16_t)> with_no_others = [sls](std::uint16_t held) { return held & sls; };
    co_await tell_hosts(writer, hosts, with_no_others);
}

}  // namespace weft
