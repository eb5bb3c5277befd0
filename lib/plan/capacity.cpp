#include "plan/capacity.hpp"

#include "base/text.hpp"

namespace weft {

CapacityProblems find_capacity_problems(const Fabric& fabric, const LidMap& lids, const Settings& settings) {
    std::set<Guid> unfit;
    std::vector<Problem> problems;
    unsigned top = 0;
    for (const auto& [guid, range] : lids) top = std::max<unsigned>(top, range.first + range.count - 1);
    std::vector<PortRef> without_lid;
    for (const PortRef port : fabric.end_ports()) {
        const Node& node = fabric[port.node];
        const bool has_lid = lids.contains(fabric[port].guid);
        if (!has_lid) without_lid.push_back(port);
        if (!node.is_switch()) continue;
        const unsigned capacity = node.switch_info[IB_SW_LINEAR_FDB_CAP_F];
        if (capacity <= top || !has_lid) unfit.insert(node.guid);
        if (capacity <= top)
            problems.push_back({"capacity_exceeded",
                                fmt::format("switch {} is left out: its table holds {} LIDs, and the highest in use is "
                                            "{}; replace it, or lower lmc",
                                            node.name(), capacity, top),
                                {node.guid}});
    }
    for (const routing::Option& option : settings.routing.options) {
        const auto is_present = [&](Guid guid) { return fabric.find(guid) != kNoNode || lids.contains(guid); };
        if (!option.guids.empty() && std::ranges::none_of(option.guids, is_present))
            problems.emplace_back(
                fmt::format("{} has no effect: none of the GUIDs in {} is in this subnet", option.key, option.value));
    }
    if (!without_lid.empty())
        problems.push_back(
            {"capacity_exceeded",
             fmt::format("the subnet is out of LIDs, so {} ports are left out, among them {}; lower lmc, "
                         "or split the subnet",
                         without_lid.size(), fabric.name(without_lid[0])),
             {fabric[without_lid[0].node].guid}});
    return {std::move(unfit), std::move(problems)};
}

}  // namespace weft
