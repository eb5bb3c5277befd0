#include "access/retries.hpp"

#include "mad/adaptive.hpp"
#include "plan/port_plan.hpp"

namespace weft {
namespace {
/// Two failures this close together are no accident.
constexpr auto kStrikeWindow = 30s;
/// With `sweep_interval 0` nothing may go on for ever.
constexpr unsigned kMostUnpromptedTries = 6;
}  // namespace

void Retries::note(const std::vector<Failure>& failures) {
    const Time now = context_.scheduler.now();
    std::erase_if(failures_, [&](const auto& entry) {
        return now - entry.second.second > kStrikeWindow &&
               !context_.quarantine.holds({entry.first, DeviceFault::refuses_sets});
    });
    std::set<PortRef> ways;
    std::set<Place> unanswered;
    for (const Failure& failure : failures) {
        const NodeId node = context_.fabric.find(failure.place.first);
        if (node == kNoNode) continue;
        // A cable that has been found cut since is not the device's fault.
        if (!failure.answered && failure.route && *failure.route != context_.fabric[node].route) continue;
        if (!failure.answered) std::ranges::copy(way_to({node, failure.place.second}), std::inserter(ways, ways.end()));
        // One cut cable loses all the Sets that are under way, which makes only one strike.
        if (!failure.answered && !unanswered.insert(failure.place).second) continue;
        const bool is_repeat = !failures_.insert_or_assign(failure.place, std::pair{failure, now}).second;
        const std::string name = failure.place.second == 0 ? "switch " + context_.fabric[node].name()
                                                           : context_.fabric.name({node, failure.place.second});
        const std::string what =
            fmt::format("{} does not take a Set of {} ({})", name, attribute_name(failure.attribute), failure.problem);
        const bool is_on_way = failure.place.second == 0 || context_.fabric.is_trunk({node, failure.place.second});
        const char* treatment = is_on_way ? "is routed around where there is another way" : "stays as it is";
        if (is_repeat)
            context_.quarantine.hold({failure.place, DeviceFault::refuses_sets},
                                     {"device_refuses_sets",
                                      fmt::format("{}, and {}; check its M_Key, or reset it", what, treatment),
                                      {failure.place.first}});
        else
            context_.events.emit(event::kDeviceFault.at(Level::verbose).on(failure.place), "{}; reading it again",
                                 what);
        request_sweep_(failure.place.first, Depth::ports);
    }
    // Any cable on the way may have lost the Set, so the next try takes others.
    for (const PortRef port : ways) context_.quarantine.suspect(context_.place(port));
}

std::vector<PortRef> Retries::way_to(PortRef port) const {
    const Fabric& fabric = context_.fabric;
    if (!fabric[port.node].is_switch()) port = fabric[port].peer;
    return port ? ports_towards(fabric, port.node) : std::vector<PortRef>{};
}

void Retries::on_due(const Quarantine::Case& which, unsigned attempts) {
    const auto& [place, fault] = which;
    const PortRef port{context_.fabric.find(place.first), place.second};
    if (!port || port.number > context_.fabric[port.node].port_count() || fault == DeviceFault::unstable)
        return conclude(which, true);
    if (context_.settings->sweep_interval == 0 && attempts > kMostUnpromptedTries) return;
    if (fault == DeviceFault::refuses_sets)
        try_set(which, port);
    else if (fault == DeviceFault::silent)
        try_agent(which, port, attempts);
    else if (fault == DeviceFault::unreadable_port)
        background_.get(target_of(context_.fabric, port), SmpAttribute::port_info, port.number,
                        [this, which](const Reply& reply) { conclude(which, reply.ok()); });
    else
        try_peer(which, port, attempts);
}

void Retries::try_agent(const Quarantine::Case& which, PortRef port, unsigned attempts) {
    const Fabric& fabric = context_.fabric;
    std::vector<std::uint64_t> keys = context_.keys_of(fabric[port].guid);
    if (std::ranges::count(keys, fabric[port].m_key) == 0) keys.push_back(fabric[port].m_key);
    Target target = target_of(fabric, port);
    target.m_key = keys[attempts % keys.size()];
    background_.get(target, SmpAttribute::port_info, port.number, [this, which, target](const Reply& reply) {
        const PortRef now{context_.fabric.find(which.first.first), which.first.second};
        // At protection level 1 a port answers to any key, and hides its own from a wrong one.
        const bool is_wrong = reply.data[IB_PORT_MKEY_PROT_BITS_F] == 1 && reply.data.wide(IB_PORT_MKEY_F) == 0;
        if (reply.ok() && !is_wrong && now && context_.quarantine.holds(which))
            context_.held[now].m_key =
                reply.data[IB_PORT_MKEY_PROT_BITS_F] == 0 ? reply.data.wide(IB_PORT_MKEY_F) : target.m_key;
        conclude(which, reply.ok());
    });
}

void Retries::try_peer(const Quarantine::Case& which, PortRef port, unsigned attempts) {
    const std::vector<std::uint64_t> keys = context_.keys_behind(port);
    auto target = target_behind(context_.fabric, port, keys[attempts % keys.size()]);
    // It is too far away, and discovery will notice when that ends.
    if (!target) return;
    // A window of its own, so that a sweep's probes do not queue behind it.
    target->device -= 2;
    background_.get(*target, SmpAttribute::node_info, 0,
                    [this, which](const Reply& reply) { conclude(which, reply.ok()); });
}

/// Writes back what the device holds, with the attribute that it refused.
void Retries::try_set(const Quarantine::Case& which, PortRef port) {
    const auto found = failures_.find(which.first);
    if (found == failures_.end()) return conclude(which, true);
    const SmpAttribute attribute = found->second.first.attribute;
    const bool is_lft = attribute == SmpAttribute::lft || attribute == SmpAttribute::ar_lft;
    // A Set of the standard LFT would end adaptive routing, and leave the switch with a table that holds nothing.
    const Node& node = context_.fabric[port.node];
    const bool may_end_adaptive_routing =
        attribute == SmpAttribute::lft && node.ar_info && ar_info::is_on(*node.ar_info);
    if (found->second.first.was_forgotten || may_end_adaptive_routing) return try_change(which, port);
    const std::uint32_t wildcards = attribute == SmpAttribute::sl2vl ? kAllInputPorts | kAllOutputPorts : 0;
    // Some switches refuse an LFT block above their top, and the top of a frozen one is not raised.
    const std::uint32_t modifier = is_lft ? 0 : found->second.first.modifier & ~wildcards;
    const Target target = target_of(context_.fabric, port);
    background_.get(target, attribute, modifier, [=, this](const Reply& reply) {
        if (!reply.ok() || !context_.quarantine.holds(which)) return conclude(which, false);
        Attribute data = reply.data;
        if (attribute == SmpAttribute::port_info) data = port_info_for_set(data, PortState::unchanged);
        if (attribute == SmpAttribute::switch_info) data.set(IB_SW_STATE_CHANGE_F, 0);
        background_.set(target, attribute, modifier, data,
                        [this, which](const Reply& set) { conclude(which, set.ok()); });
    });
}

/// A device that forgets passes any test that changes nothing, so this changes a harmless field by the least amount.
/// The sweep that follows a success sets it back.
void Retries::try_change(const Quarantine::Case& which, PortRef port) {
    const Fabric& fabric = context_.fabric;
    const MAD_FIELDS field = fabric.is_end_port(port) ? IB_PORT_SUBN_TIMEOUT_F : IB_PORT_OVERRUN_ERR_F;
    const Target target = target_of(fabric, port);
    const std::uint32_t modifier = fabric.port_info_modifier(port);
    background_.get(target, SmpAttribute::port_info, modifier, [=, this](const Reply& reply) {
        if (!reply.ok() || !context_.quarantine.holds(which)) return conclude(which, false);
        Attribute data = port_info_for_set(reply.data, PortState::unchanged);
        data.set(field, data[field] ^ 1);
        background_.set(target, SmpAttribute::port_info, modifier, data,
                        [=, this](const Reply& set) { conclude(which, set.ok() && set.data[field] == data[field]); });
    });
}

void Retries::conclude(const Quarantine::Case& which, bool recovered) {
    if (!context_.quarantine.holds(which)) return;
    if (!recovered) return context_.quarantine.extend(which);
    context_.quarantine.release(which);
    request_sweep_(which.first.first, Depth::ports);
}

}  // namespace weft
