#include "plan/adaptive_plan.hpp"

#include <fmt/format.h>

#include <map>

#include "mad/adaptive.hpp"
#include "plan/lft_top.hpp"

namespace weft {
namespace {

constexpr unsigned kEverySl = 0xffff;
constexpr unsigned kEveryTransport = 0xf;
/// Earlier versions have no GroupTop.
constexpr unsigned kVersionWithGroupTop = 2;

bool has_ar_bit(const Attribute& info, BitField field) { return field.read(info.bytes) != 0; }

bool offers_groups(const Node& node) { return node.ar_info && ar_info::kGroupCapacity.read(node.ar_info->bytes) > 1; }

bool recovers(const Attribute& info, const Settings& settings) {
    return settings.shield_mode != 0 && has_ar_bit(info, ar_info::kCanRecover);
}

/// Empty if the switch, which offers groups, can do what the settings ask for.
std::string_view misfit(const Attribute& info, const Settings& settings) {
    if (settings.ar_mode == 0 && !recovers(info, settings)) return "it has no local recovery, and ar_mode is 0";
    if (settings.ar_sl_mask != kEverySl && !has_ar_bit(info, ar_info::kCanSelectSls))
        return "it cannot keep some SLs in order; for it, ar_sl_mask would have to be 0xffff";
    if (settings.ar_transport_mask != kEveryTransport && !has_ar_bit(info, ar_info::kCanExcludeTransports))
        return "it cannot keep some transports in order; for it, ar_transport_mask would have to be 0xf";
    return {};
}

bool is_told_of_reordering(const Port& port) {
    return port.written.reordering_known && port.takes_reordered && !port.refuses_reordered_sls;
}

}  // namespace

std::shared_ptr<const AdaptiveInput> adaptive_input(const Fabric& fabric, const Settings& settings,
                                                    const std::set<Guid>& frozen) {
    AdaptiveInput input;
    routing::Adaptivity& adaptivity = input.adaptivity;
    for (const Guid guid : frozen)
        if (const NodeId id = fabric.find(guid); id != kNoNode && fabric[id].groups)
            adaptivity.frozen.emplace(guid, fabric[id].groups);
    for (NodeId id = 0; settings.runs_adaptive_routing() && id < fabric.nodes.size(); ++id) {
        const Node& node = fabric[id];
        if (node.groups) input.held.emplace(node.guid, node.groups);
        if (offers_groups(node) && !node.adaptive_refusal && misfit(*node.ar_info, settings).empty() &&
            !frozen.contains(node.guid))
            adaptivity.switches[node.guid] = {static_cast<unsigned>(ar_info::kGroupCapacity.read(node.ar_info->bytes)),
                                              settings.ar_mode != 0, recovers(*node.ar_info, settings)};
        if (node.is_switch() || !settings.enable_ar_by_device_cap) continue;
        for (const Port& port : node.ports)
            if (port.peer && !is_told_of_reordering(port)) adaptivity.in_order.insert(port.guid);
    }
    if (adaptivity.switches.empty() && adaptivity.frozen.empty()) return nullptr;
    return std::make_shared<const AdaptiveInput>(std::move(input));
}

Attribute without_adaptive_routing(const Attribute& held) {
    Attribute info = held;
    for (const BitField field : {ar_info::kEnable, ar_info::kRecovers, ar_info::kSendsNotifications, ar_info::kHashing,
                                 ar_info::kProactiveNotifications, ar_info::kNoFallback})
        field.write(info.bytes, 0);
    return info;
}

Attribute wanted_ar_info(const Attribute& held, const Settings& settings) {
    Attribute info = without_adaptive_routing(held);
    const auto set = [&](BitField field, unsigned value) { field.write(info.bytes, value); };
    set(ar_info::kEnable, 1);
    set(ar_info::kSubGroups, 0);
    set(ar_info::kRecovers, recovers(held, settings));
    // Entries that are still free would reorder further SLs, of which no host is told if ar_mode is 0.
    const bool keeps_sls = settings.ar_mode == 0 && ar_info::is_on(held);
    if (has_ar_bit(held, ar_info::kCanSelectSls) && !keeps_sls) {
        set(ar_info::kSelectsSls, settings.ar_sl_mask != kEverySl);
        set(ar_info::kSls, settings.ar_sl_mask);
    }
    if (has_ar_bit(held, ar_info::kCanExcludeTransports))
        set(ar_info::kExcludedTransports, ~settings.ar_transport_mask & kEveryTransport);
    // With all groups in use from the start, a new one needs no Set of ARInfo.
    if (ar_info::kVersion.read(held.bytes) >= kVersionWithGroupTop)
        set(ar_info::kGroupTop, ar_info::kGroupCapacity.read(held.bytes) - 1);
    return info;
}

bool shows_ar_info(const Attribute& wanted, const Attribute& held) {
    const auto shows = [&](BitField field) { return field.read(wanted.bytes) == field.read(held.bytes); };
    if (!ar_info::is_on(wanted)) return !ar_info::is_on(held);
    const bool shows_sls =
        shows(ar_info::kSelectsSls) && (!has_ar_bit(held, ar_info::kSelectsSls) || shows(ar_info::kSls));
    return shows_sls &&
           std::ranges::all_of(std::array{ar_info::kEnable, ar_info::kSubGroups, ar_info::kRecovers,
                                          ar_info::kExcludedTransports, ar_info::kGroupTop, ar_info::kHashing,
                                          ar_info::kSendsNotifications, ar_info::kProactiveNotifications},
                               shows);
}

bool is_plain_ar_info(const Attribute& held) {
    const auto has = [&](BitField field) { return has_ar_bit(held, field); };
    return has(ar_info::kEnable) && !has(ar_info::kSubGroups) && !has(ar_info::kHashing) &&
           !has(ar_info::kSendsNotifications) && !has(ar_info::kProactiveNotifications);
}

unsigned adaptive_top(const Node& node, unsigned highest_lid, unsigned least) {
    return marked_top(node, highest_lid + 1, least) - 1;
}

bool has_adaptive_top(const Node& node, unsigned highest_running_lid) {
    const unsigned top = node.switch_info[IB_SW_LINEAR_FDB_TOP_F];
    return top % kLidsPerBlock == kMarkedEntry - 1 && top > highest_running_lid;
}

std::uint16_t reordered_sls(const Settings& settings) {
    return settings.runs_adaptive_routing() && settings.ar_mode != 0 ? settings.ar_sl_mask : 0;
}

std::vector<Problem> adaptive_problems(const Fabric& fabric, const Settings& settings) {
    // By cause, the first device and how many there are.
    std::map<std::string_view, std::pair<NodeId, std::size_t>> causes;
    const auto count = [&](std::string_view cause, NodeId id) {
        if (!cause.empty()) ++causes.try_emplace(cause, id, 0).first->second.second;
    };
    const bool is_wanted = settings.runs_adaptive_routing();
    bool is_offered = false;
    for (NodeId id = 0; id < fabric.nodes.size(); ++id) {
        const Node& node = fabric[id];
        is_offered |= offers_groups(node) || (node.is_switch() && !node.ar_info);
        if (node.adaptive_refusal)
            count(*node.adaptive_refusal, id);
        else if (is_wanted && offers_groups(node))
            count(misfit(*node.ar_info, settings), id);
        if (!is_wanted || node.is_switch()) continue;
        if (std::ranges::any_of(node.ports, &Port::refuses_reordered_sls))
            count("its adapter, or others of that model, did not keep the SLs that reorder; see the log", id);
    }
    std::vector<Problem> problems;
    for (const auto& [cause, devices] : causes) {
        const auto& [first, all] = devices;
        problems.push_back({"adaptive_problem",
                            fmt::format("no adaptive routing for {}{}: {}", fabric[first].name(),
                                        all > 1 ? fmt::format(" and {} more", all - 1) : "", cause),
                            {fabric[first].guid}});
    }
    if (is_wanted && !is_offered && !fabric.nodes.empty())
        problems.emplace_back(
            FindingCode("adaptive_problem"),
            "adaptive_routing is set, but no switch offers it; weftd --dry-run shows what they answer");
    return problems;
}

}  // namespace weft
