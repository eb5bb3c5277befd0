#pragma once

#include "model/hardware.hpp"
#include "tests/operations/desk.hpp"

namespace weft {

using Texts = std::vector<std::string>;

/// Each as "switch leaf1 +3", with the number of nodes behind it.
inline Texts missing_at(ManagerHost& manager) {
    const auto report = Desk::send(manager, "missing", Json::object());
    Texts all;
    for (const Json& each : report->at("missing")) {
        all.push_back(fmt::format("{} {}", each.at("kind").get<std::string>(), each.at("name").get<std::string>()));
        if (!each.at("behind").empty()) all.back() += fmt::format(" +{}", each.at("behind").size());
    }
    return all;
}

inline std::vector<Json> warnings_at(ManagerHost& manager) {
    const auto report = Desk::send(manager, "doctor", Json::object());
    std::vector<Json> all;
    for (const Json& finding : report->at("findings"))
        if (finding.at("severity") != "note") all.push_back(finding);
    return all;
}

inline Texts codes_at(ManagerHost& manager) {
    Texts codes;
    for (const Json& finding : warnings_at(manager)) codes.push_back(finding.at("code"));
    return codes;
}

inline std::vector<Event> events_of(const ManagerHost& manager, const EventKind& kind) {
    std::vector<Event> all = manager.log.events;
    std::erase_if(all, [&](const Event& event) { return event.kind.name != kind.name; });
    return all;
}

inline Guid guid_of(const Lab& lab, std::string_view name) { return lab.fabric()[lab.node(name)].guid; }

/// Long enough for a periodic sweep.
inline void settle(Lab& lab) {
    lab.run_for(15s);
    lab.run_until_quiet();
}

/// Takes a device out, and leaves another in its place that is still without power.
inline void swap_device(Lab& lab, std::string_view name, Guid guid) {
    lab.network.power_off(lab.node(name));
    settle(lab);
    Node& node = lab.network.mutable_fabric()[lab.node(name)];
    node.guid = guid;
    node.info.set_wide(IB_NODE_GUID_F, guid);
    node.ports[node.is_switch() ? 0 : 1].guid = guid + !node.is_switch();
}

inline void switch_on(Lab& lab, std::string_view name) {
    lab.network.power_on(lab.node(name));
    settle(lab);
}

inline void switch_off(Lab& lab, std::string_view name) {
    lab.network.power_off(lab.node(name));
    settle(lab);
}

}  // namespace weft
