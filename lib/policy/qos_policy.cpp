#include "policy/qos_policy.hpp"

#include "base/text.hpp"
#include "policy/partitions.hpp"

namespace weft::policy {

bool PortGroup::contains(const Fabric& fabric, const EndPort& port) const {
    const Node& node = fabric[port.physical.node];
    const bool is_manager = port.physical == fabric.local && !port.virtual_port;
    if ((has_manager && is_manager) || guids.contains(port.guid)) return true;
    if (node.type <= NodeType::router && (node_types >> static_cast<unsigned>(node.type) & 1)) return true;
    using Name = std::pair<std::string_view, unsigned>;
    if (std::ranges::binary_search(port_names, Name(trim(node.description), port.physical.number), {},
                                   [](const auto& name) { return Name(name.first, name.second); }))
        return true;
    return !pkeys.empty() && port.pkeys && std::ranges::any_of(*port.pkeys, [&](std::uint16_t key) {
        return key && pkeys.contains(partition_of(key));
    });
}

const QosLevel& QosPolicy::match(const Fabric& fabric, const PathQuestion& question) const {
    const auto passes = [](const Ranges& test, const auto& given) {
        return test.empty() || (given && test.contains(*given));
    };
    const auto is_among = [&](const std::vector<std::size_t>& listed, const EndPort* port) {
        return listed.empty() ||
               (port && std::ranges::any_of(listed, [&](std::size_t i) { return groups[i].contains(fabric, *port); }));
    };
    const auto pkey = question.pkey ? std::optional(partition_of(*question.pkey)) : std::nullopt;
    for (const MatchRule& rule : rules)
        if (passes(rule.qos_classes, question.qos_class) && passes(rule.service_ids, question.service_id) &&
            passes(rule.pkeys, pkey) && is_among(rule.sources, question.source) &&
            is_among(rule.destinations, question.destination))
            return levels[rule.level];
    return levels[default_level];
}

const MatchRule* QosPolicy::rule_for_partition(std::uint16_t pkey) const {
    const auto found = std::ranges::find_if(rules, [&](const MatchRule& rule) {
        return rule.pkeys.contains(partition_of(pkey)) && rule.sources.empty() && rule.destinations.empty() &&
               rule.qos_classes.empty() && rule.service_ids.empty();
    });
    return found == rules.end() ? nullptr : &*found;
}

}  // namespace weft::policy
