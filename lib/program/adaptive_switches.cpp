#include "program/adaptive_switches.hpp"

#include "access/set_check.hpp"
#include "base/task_group.hpp"
#include "mad/adaptive.hpp"
#include "plan/adaptive_plan.hpp"
#include "plan/takeover.hpp"

namespace weft {
namespace {

bool is_on_adaptive_routing(const Node& node) { return node.ar_info && ar_info::is_on(*node.ar_info); }

unsigned group_capacity(const Node& node) { return ar_info::kGroupCapacity.read(node.ar_info->bytes); }

/// A switch whose table is unknown carries no traffic.
LaidOutLft static_entries(const Node& node, routing::GroupRow layout) {
    return {node.lft ? node.lft : std::make_shared<const Bytes>(), std::move(layout)};
}

std::uint16_t adaptive_sls(const Attribute& info) {
    return ar_info::kSelectsSls.read(info.bytes) != 0 ? ar_info::kSls.read(info.bytes) : 0xffff;
}

Attribute with_sls(Attribute info, std::uint16_t sls) {
    if (sls == adaptive_sls(info)) return info;
    ar_info::kSelectsSls.write(info.bytes, 1);
    ar_info::kSls.write(info.bytes, sls);
    return info;
}

}  // namespace

unsigned AdaptiveSwitches::planned_capacity(NodeId id) const {
    const auto& planned = writer_.plan().adaptive;
    if (!planned || !fabric_[id].ar_info) return 0;
    const auto found = planned->adaptivity.switches.find(fabric_[id].guid);
    return found == planned->adaptivity.switches.end() ? 0 : found->second.group_capacity;
}

std::vector<NodeId> AdaptiveSwitches::writable_switches(const std::function<bool(NodeId)>& is_wanted) {
    std::vector<NodeId> switches = lfts_.planned_switches();
    std::erase_if(switches, [&](NodeId id) { return !is_wanted(id) || !writer_.is_writable({id, 0}); });
    return switches;
}

Task AdaptiveSwitches::take_off_others() {
    const std::vector<NodeId> switches = writable_switches([this](NodeId id) {
        const Node& node = fabric_[id];
        if (!is_on_adaptive_routing(node) || (node.adaptive_refusal && node.lft)) return false;
        return planned_capacity(id) == 0 || !node.groups || !node.lft || !is_plain_ar_info(*node.ar_info);
    });
    std::vector<Task> tasks;
    tasks.reserve(switches.size());
    for (const NodeId id : switches) tasks.push_back(take_off(id));
    co_await run_together(writer_.context().scheduler, std::move(tasks));
    const auto count = std::ranges::count_if(
        switches, [this](NodeId id) { return planned_capacity(id) == 0 && !is_on_adaptive_routing(fabric_[id]); });
    if (count > 0)
        writer_.context().events.emit(event::kAdaptiveRouting, "took {} switches off adaptive routing", count);
}

/// NVIDIA's manager does that by writing the standard LFT, so ARInfo is set only where this is not enough.
Task AdaptiveSwitches::take_off(NodeId id) {
    TrialSmps smps(writer_, {id, 0});
    const Node& node = fabric_[id];
    const routing::GroupRow groups = node.groups ? node.groups : no_groups();
    co_await write_standard_lft(id, smps);
    if (!writer_.is_writable({id, 0}) || !is_on_adaptive_routing(node)) co_return;
    co_await smps.set_and_get(SmpAttribute::ar_info, 0, without_adaptive_routing(*node.ar_info));
    co_await write_standard_lft(id, smps);
    if (!writer_.is_writable({id, 0}) || !is_on_adaptive_routing(node)) co_return;

    co_await check_that_sets_take(id, smps);
    if (!writer_.is_writable({id, 0})) co_return;
    refuse(id, fmt::format("switch {} stays on adaptive routing whatever is set, and gets static entries; reset it",
                           node.name()));
    if (ar_info::kEnable.read(node.ar_info->bytes) == 0) co_return;
    // It loses its groups as any other switch would, where a Set that is not kept counts as failed.
    writer_.held()[id].groups = groups;
    writer_.held()[id].has_foreign_lft = true;
}

/// A switch that forgets every Set is only sick, and gets another try when it has recovered. The lifetime that this
/// changes by the least amount is put back with the top.
Task AdaptiveSwitches::check_that_sets_take(NodeId id, TrialSmps& smps) {
    Attribute info = fabric_[id].switch_info;
    info.set(IB_SW_LIFE_TIME_F, info[IB_SW_LIFE_TIME_F] ^ 1);
    info.set(IB_SW_STATE_CHANGE_F, 0);
    const Reply held = co_await smps.set_and_get(SmpAttribute::switch_info, 0, info);
    if (held.ok() && held.data[IB_SW_LIFE_TIME_F] == info[IB_SW_LIFE_TIME_F])
        writer_.held()[id].switch_info = held.data;
    else
        give_up(id, SmpAttribute::switch_info, held);
}

/// And reads ARInfo again.
Task AdaptiveSwitches::write_standard_lft(NodeId id, TrialSmps& smps) {
    // What another manager has left above the top need not be carried over.
    if (fabric_[id].lft) writer_.held()[id].lft = visible_part(fabric_[id], *fabric_[id].lft);
    const LaidOutLft entries = static_entries(fabric_[id], nullptr);
    bool is_hidden = false;
    if (fabric_[id].has_active_link()) is_hidden = co_await hide_stale_entries(id, smps, entries);
    if (is_hidden) co_await replace_hidden_entries(id, smps, entries);
    if (!writer_.is_writable({id, 0})) co_return;
    const Reply written = co_await smps.set_lft(entries);
    if (!written.ok()) co_return give_up(id, SmpAttribute::lft, written);
    Reply info = co_await smps.get(SmpAttribute::ar_info, 0);
    if (!info.ok()) co_return give_up(id, SmpAttribute::ar_info, info);
    // The capacity that counts is that for one sub-group.
    if (ar_info::kSubGroups.read(info.data.bytes) != 0)
        ar_info::kGroupCapacity.write(info.data.bytes, group_capacity(fabric_[id]));
    HeldSwitch& node = writer_.held()[id];
    node.ar_info = std::make_shared<const Attribute>(info.data);
    node.groups = nullptr;
    node.has_foreign_lft = false;
}

TaskFor<bool> AdaptiveSwitches::hide_stale_entries(NodeId id, TrialSmps& smps, LaidOutLft wanted) {
    const std::optional<unsigned> top = co_await smps.top_below_stale_entries(std::move(wanted));
    if (top) co_await set_top(id, smps, *top);
    co_return top&& writer_.is_writable({id, 0});
}

/// Some switches refuse or drop a block above their top, so the caller has to write the table once more.
Task AdaptiveSwitches::replace_hidden_entries(NodeId id, TrialSmps& smps, LaidOutLft wanted) {
    const Reply written = co_await smps.set_lft(wanted);
    if (!written.answered) co_return give_up(id, wanted.attribute(), written);
    co_await set_top(id, smps, fabric_[id].switch_info[IB_SW_LINEAR_FDB_TOP_F]);
}

/// The model keeps the top that the switch is to get back.
Task AdaptiveSwitches::set_top(NodeId id, TrialSmps& smps, unsigned top) {
    Attribute info = fabric_[id].switch_info;
    info.set(IB_SW_LINEAR_FDB_TOP_F, top);
    info.set(IB_SW_STATE_CHANGE_F, 0);
    const Reply held = co_await smps.set_and_get(SmpAttribute::switch_info, 0, info);
    if (held.ok() && held.data[IB_SW_LINEAR_FDB_TOP_F] == top) co_return;
    // A top that stays low must not pass for another manager's work.
    writer_.held()[{id, 0}].written.port_info = 0;
    give_up(id, SmpAttribute::switch_info, held);
}

void AdaptiveSwitches::give_up(NodeId id, SmpAttribute attribute, const Reply& reply) {
    writer_.fail({id, 0}, attribute, reply);
    HeldSwitch& node = writer_.held()[id];
    // Nobody knows which of its tables is in force.
    if (node.lft) node.presumed_lft = std::exchange(node.lft, nullptr);
}

void AdaptiveSwitches::refuse(NodeId id, std::string cause) {
    writer_.context().events.emit(event::kAdaptiveRouting.at(Level::warning).about(fabric_[id].guid), "{}", cause);
    writer_.held()[id].adaptive_refusal = std::make_shared<const std::string>(std::move(cause));
    are_as_planned_ &= planned_capacity(id) == 0;
}

Task AdaptiveSwitches::switch_on() {
    const auto is_missing = [this](NodeId id) {
        return planned_capacity(id) != 0 && !fabric_[id].groups && !fabric_[id].adaptive_refusal;
    };
    std::vector<PortRef> missing;
    for (const NodeId id : writable_switches(is_missing)) missing.push_back({id, 0});
    if (missing.empty() || writer_.switches_failed()) co_return;

    Trials trials;
    trials.record_of = [this](PortRef port) {
        const Node& node = fabric_[port.node];
        if (node.adaptive_refusal) return Trials::Record::failed;
        return node.groups ? Trials::Record::passed : Trials::Record::untried;
    };
    trials.change = [this](PortRef port) { return change(port.node); };
    trials.leave_alone = [this](PortRef port, PortRef failed) {
        writer_.held()[port.node].adaptive_refusal = fabric_[failed.node].adaptive_refusal;
        are_as_planned_ = false;
    };
    co_await change_after_trials(writer_, trials, missing);

    EventSink& events = writer_.context().events;
    const auto count = std::ranges::count_if(
        missing, [this](PortRef port) { return fabric_[port.node].groups && !fabric_[port.node].adaptive_refusal; });
    if (count > 0) events.emit(event::kAdaptiveRouting, "put {} switches on adaptive routing", count);
    if (refilled_ > 0)
        events.emit(event::kDisruptiveChange,
                    "disruptive change: {} running switches took their adaptive LFT only once it was in force",
                    refilled_);
}

Task AdaptiveSwitches::change(NodeId id) {
    TrialSmps smps(writer_, {id, 0});
    std::string answer = co_await enable(id, smps);
    if (!writer_.is_writable({id, 0})) co_return;
    if (answer.empty()) answer = co_await try_groups(id, smps);
    if (answer.empty()) {
        writer_.held()[id].groups = no_groups();
        are_as_planned_ &= group_capacity(fabric_[id]) >= planned_capacity(id);
    } else {
        co_await back_out(id, answer);
    }
}

/// What a switch forwards between the Set of ARInfo and those of its entries is not known, so the entries go first if
/// it lets them.
TaskFor<std::string> AdaptiveSwitches::enable(NodeId id, TrialSmps& smps) {
    const Node& node = fabric_[id];
    const LaidOutLft entries = static_entries(node, no_groups());
    bool is_hidden = false;
    if (node.lft) {
        const Reply filled = co_await smps.set_lft(entries);
        if (!filled.answered) co_return unexpected_answer(SmpAttribute::ar_lft, {}, filled);
        is_hidden = co_await hide_stale_entries(id, smps, entries);
        if (!writer_.is_writable({id, 0})) co_return "is out of reach";
    }
    const Attribute wanted = wanted_ar_info(*node.ar_info, *writer_.plan().settings);
    // If it has not kept our entries, it has those of its last time on, and no host expects them to spread.
    bool keeps_order = node.has_active_link() && ar_info::kCanSelectSls.read(wanted.bytes) != 0;
    if (keeps_order) {
        const std::string refusal = co_await set_ar_info(id, smps, with_sls(wanted, 0));
        keeps_order = refusal.empty();
    }
    std::string answer;
    if (!keeps_order) answer = co_await set_ar_info(id, smps, wanted);
    if (is_hidden) co_await replace_hidden_entries(id, smps, entries);
    if (!writer_.is_writable({id, 0})) co_return "is out of reach";
    if (answer.empty()) answer = co_await fill(id, smps, node.lft && !is_hidden);
    if (answer.empty() && keeps_order) answer = co_await set_ar_info(id, smps, wanted);
    co_return answer;
}

TaskFor<std::string> AdaptiveSwitches::set_ar_info(NodeId id, TrialSmps& smps, Attribute wanted) {
    // It counts as on from here, so that nobody takes its standard LFT for valid.
    writer_.held()[id].ar_info = std::make_shared<const Attribute>(wanted);
    const Reply held = co_await smps.set_and_get(SmpAttribute::ar_info, 0, wanted);
    if (!held.ok() || !shows_ar_info(wanted, held.data) || ar_info::kGroupCapacity.read(held.data.bytes) < 2)
        co_return unexpected_answer(SmpAttribute::ar_info, wanted, held);
    writer_.held()[id].ar_info = std::make_shared<const Attribute>(held.data);
    co_return "";
}

/// The block with the switch's own LID shows whether the entries are there, since it is never empty.
TaskFor<std::string> AdaptiveSwitches::fill(NodeId id, TrialSmps& smps, bool is_filled) {
    const Node& node = fabric_[id];
    const unsigned top = node.switch_info[IB_SW_LINEAR_FDB_TOP_F];
    const unsigned own_block = std::min<unsigned>(node.ports[0].lid(), top) / kLidsPerAdaptiveBlock;
    const LaidOutLft entries{node.lft ? node.lft : writer_.plan().tables->lfts[writer_.plan().number_of(node)],
                             no_groups()};
    const Attribute expected = entries.block(own_block);
    const auto is_shown = [&](const Reply& reply) {
        return reply.ok() && forwards_alike(expected, reply.data, own_block, top);
    };
    Reply held;
    if (is_filled) held = co_await smps.get(SmpAttribute::ar_lft, own_block);
    if (is_shown(held)) co_return "";
    held = co_await smps.set_and_get(SmpAttribute::ar_lft, own_block, expected);
    if (is_shown(held) && node.lft) {
        refilled_ += node.has_active_link();
        held = co_await smps.set_lft(entries);
        if (held.ok()) held = co_await smps.get(SmpAttribute::ar_lft, own_block);
    }
    co_return is_shown(held) ? "" : unexpected_answer(SmpAttribute::ar_lft, expected, held);
}

/// Empties the group that static entries name. Then the last group that the switch claims to have gets a port, and the
/// entry at the top, which is no port's LID, is made to name it.
TaskFor<std::string> AdaptiveSwitches::try_groups(NodeId id, TrialSmps& smps) {
    const Node& node = fabric_[id];
    const unsigned last = group_capacity(node) - 1;
    const unsigned last_block = last / kMasksPerGroupBlock;
    std::vector<routing::PortSet> groups(last + 1);
    groups[last].set(1);
    struct Step {
        SmpAttribute attribute;
        std::uint32_t modifier;
        Attribute data;
    };
    const auto group_step = [&](unsigned block, const Attribute& data) {
        return Step{SmpAttribute::ar_groups, group_modifier(*node.ar_info, block), data};
    };
    std::vector<Step> steps{group_step(0, {}), group_step(last_block, group_block(groups, last_block))};
    const unsigned top = node.switch_info[IB_SW_LINEAR_FDB_TOP_F];
    if (top >= writer_.plan().tables->lfts.front()->size()) {
        const LaidOutLft entries = static_entries(node, no_groups());
        const unsigned block = top / kLidsPerAdaptiveBlock;
        steps.push_back({SmpAttribute::ar_lft, block, with_free_entry(entries.block(block), top, 1, last)});
        steps.push_back({SmpAttribute::ar_lft, block, entries.block(block)});
    }
    steps.push_back(group_step(last_block, {}));
    for (const auto& [attribute, modifier, data] : steps) {
        const Reply held = co_await smps.set_and_get(attribute, modifier, data);
        if (!held.ok() || !shows_values(fabric_, {id, 0}, attribute, modifier, data, held.data))
            co_return unexpected_answer(attribute, data, held);
    }
    co_return "";
}

/// A switch that does not take its standard LFT either is out of reach, and has not failed the trial.
Task AdaptiveSwitches::back_out(NodeId id, std::string answer) {
    co_await take_off(id);
    if (!writer_.is_writable({id, 0}) || fabric_[id].adaptive_refusal) co_return;
    refuse(id, fmt::format("switch {} {}, and is back on static routes", fabric_[id].name(), answer));
}

Attribute AdaptiveSwitches::next_ar_info(NodeId id, Sls sls) const {
    const Attribute& held = *fabric_[id].ar_info;
    const Attribute wanted = wanted_ar_info(held, *writer_.plan().settings);
    return sls == Sls::as_set ? wanted : with_sls(wanted, adaptive_sls(wanted) & adaptive_sls(held));
}

Task AdaptiveSwitches::follow_settings(Sls sls) {
    std::vector<Task> tasks;
    const auto is_outdated = [this, sls](NodeId id) {
        const Node& node = fabric_[id];
        return planned_capacity(id) != 0 && node.groups && !shows_ar_info(next_ar_info(id, sls), *node.ar_info);
    };
    const std::vector<NodeId> switches = writable_switches(is_outdated);
    if (switches.empty()) co_return;
    // These are running, and the rest are left as they are if the first does not follow.
    co_await update(switches.front(), sls);
    if (!are_as_planned_ || writer_.switches_failed()) co_return;
    for (const NodeId id : std::span(switches).subspan(1)) tasks.push_back(update(id, sls));
    co_await run_together(writer_.context().scheduler, std::move(tasks));
}

Task AdaptiveSwitches::update(NodeId id, Sls sls) {
    TrialSmps smps(writer_, {id, 0});
    const std::string answer = co_await set_ar_info(id, smps, next_ar_info(id, sls));
    if (!answer.empty()) co_await back_out(id, answer);
}

}  // namespace weft
