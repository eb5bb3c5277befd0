#include "reports/hardware_reports.hpp"

#include "manager/lost_memberships.hpp"
#include "reports/past_status.hpp"

namespace weft::control {
namespace {

LossCause cause_at(const Status& status, Place one, Place other) {
    for (const Place& end : {one, other}) {
        const PortRef port = status.snapshot ? status.snapshot->fabric().port_at(end) : PortRef{};
        if (!port) continue;
        const Port& near = status.snapshot->fabric()[port];
        if (near.known && near.info[IB_PORT_PHYS_STATE_F] == physical::kDisabled) return LossCause::disabled;
        if (!near.peer && near.state() > PortState::down) return LossCause::silent;
    }
    const auto is_drained = [&](Place end) {
        return status.steering &&
               (status.steering->drained.contains(end) || status.steering->drained.contains({end.first, 0}));
    };
    return is_drained(one) || is_drained(other) ? LossCause::drained : LossCause::down;
}

Json missing_item_report(const Status& status, const Missing& missing) {
    const Hardware& hardware = *status.hardware;
    Json guids = Json::array({guid_text(missing.place.first)});
    if (missing.kind == Missing::Kind::cable) guids.push_back(guid_text(missing.cables.front().second.first));
    Json cables = Json::array();
    for (const auto& [from, to] : missing.cables)
        cables.push_back({{"from", remembered_end(status, from)}, {"to", remembered_end(status, to)}});
    Json behind = Json::array();
    for (const Guid guid : missing.behind) {
        const SeenNode& node = hardware.nodes.at(guid);
        behind.push_back({{"name", node.name}, {"guid", guid_text(guid)}, {"type", word_for(node.type)}});
    }
    return {{"kind", weft::word_for(missing.kind)},
            {"name", missing.name},
            {"since", in_seconds(missing.since)},
            {"cause", kLossCauses.at(static_cast<std::size_t>(cause_of(status, missing)))},
            {"guids", std::move(guids)},
            {"operand", forget_operand(missing)},
            {"cables", std::move(cables)},
            {"behind", std::move(behind)}};
}

Json lost_membership_report(const LostMembership& lost, Guid port) {
    const bool is_limited = lost.member.membership == policy::Membership::limited;
    const std::string pkey = fmt::format("{:#06x}", lost.partition->pkey);
    return {{"name", printable(lost.partition->name)},
            {"pkey", pkey},
            {"command", fmt::format("weftctl partition add {} {}{}{}", pkey, guid_text(port),
                                    is_limited ? " --limited" : "", lost.member.at_index_0 ? " --index0" : "")}};
}

}  // namespace

std::vector<Missing> missing_in(const Status& status) {
    return status.hardware ? find_missing(*status.hardware) : std::vector<Missing>{};
}

/// An order explains the loss of a node only if it explains that of all its cables to what is left.
LossCause cause_of(const Status& status, const Missing& missing) {
    std::set<LossCause> causes;
    for (const auto& [own, far] : missing.cables)
        if (!status.hardware->nodes.at(far.first).gone) causes.insert(cause_at(status, own, far));
    if (causes.contains(LossCause::silent)) return LossCause::silent;
    return causes.empty() ? LossCause::down : *causes.begin();
}

std::string forget_operand(const Missing& missing) {
    const std::string guid = guid_text(missing.place.first);
    return missing.kind == Missing::Kind::cable ? fmt::format("{}:{}", guid, missing.place.second) : guid;
}

std::string names_behind(const Hardware& hardware, const Missing& missing) {
    constexpr std::size_t kMostNamed = 4;
    std::vector<std::string> names;
    names.reserve(missing.behind.size());
    for (const Guid guid : missing.behind) names.push_back(hardware.nodes.at(guid).name);
    std::ranges::sort(names, NaturalOrder{});
    return join_some(std::move(names), kMostNamed);
}

Json lost_partitions_report(const Status& status) {
    Json all = Json::array();
    if (!status.hardware || !status.settings || !status.settings->partitions) return all;
    for (const auto& [guid, node] : status.hardware->nodes) {
        for (const auto& [number, old_port] : node.former_ports) {
            if (node.gone || !node.ports.contains(number)) continue;
            const Guid port = node.ports.at(number);
            Json partitions = Json::array();
            for (const LostMembership& lost : lost_memberships(*status.settings->partitions, old_port, port))
                partitions.push_back(lost_membership_report(lost, port));
            if (partitions.empty()) continue;
            all.push_back({{"name", node.name},
                           {"guid", guid_text(guid)},
                           {"port", number},
                           {"port_guid", guid_text(port)},
                           {"old_port_guid", guid_text(old_port)},
                           {"partitions", std::move(partitions)}});
        }
    }
    return all;
}

Json missing_report(const Request& request) {
    Json missing = Json::array();
    for (const Missing& each : missing_in(request.status)) missing.push_back(missing_item_report(request.status, each));
    return {{"missing", std::move(missing)}, {"replaced", lost_partitions_report(request.status)}};
}

}  // namespace weft::control
