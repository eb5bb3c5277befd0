#include "model/route_spread.hpp"

namespace weft {
namespace {

/// Only ports that have a cable.
template <typename Visit>
void for_each_choice(const Fabric& fabric, NodeId id, const routing::Forwarding& lft, Lid lid, Visit visit) {
    const Node& node = fabric[id];
    const auto offer = [&](unsigned number, double share) {
        const PortRef peer = number <= node.port_count() ? node.ports[number].peer : PortRef{};
        const NodeId next = peer && fabric[peer.node].is_switch() ? peer.node : kNoNode;
        if (peer) visit(Choice{{id, static_cast<std::uint8_t>(number)}, next, share});
    };
    if (!lft.spreads(lid)) return offer(lft.port(lid), 1);
    const routing::PortSet& group = *lft.group(lid);
    unsigned cables = 0;
    for (unsigned number = 1; number <= node.port_count(); ++number)
        cables += group[number] && node.ports[number].peer ? 1 : 0;
    for (unsigned number = node.port_count(); number > 0 && cables > 0; --number)
        if (group[number]) offer(number, 1.0 / cables);
    if (!group[lft.port(lid)]) offer(lft.port(lid), cables == 0 ? 1 : 0);
}

}  // namespace

RouteSpread::RouteSpread(const Fabric& fabric)
    : fabric_(fabric), reached_(fabric.nodes.size()), amounts_(fabric.nodes.size()) {
    lfts_.reserve(fabric.nodes.size());
    for (const Node& node : fabric.nodes) lfts_.push_back(forwarding_of(node));
}

void RouteSpread::trace(std::span<const Source> sources, Lid lid) {
    ++traces_;
    choices_.clear();
    for (const auto& [node, amount] : sources) trace_from(node, lid, 0);
}

void RouteSpread::trace_from(NodeId node, Lid lid, std::size_t depth) {
    if (node == kNoNode || reached_[node] == traces_ || depth == kLongestPath) return;
    reached_[node] = traces_;
    amounts_[node] = 0;
    for_each_choice(fabric_, node, lfts_[node], lid,
                    [&](const Choice& choice) { trace_from(choice.next, lid, depth + 1); });
    for_each_choice(fabric_, node, lfts_[node], lid, [&](const Choice& choice) { choices_.push_back(choice); });
}

std::vector<std::optional<double>> RouteSpread::shares_through(std::span<const Source> sources, Lid lid, PortRef exit) {
    trace(sources, lid);
    std::vector<bool> passes(fabric_.nodes.size());
    for (const Choice& choice : choices_) {
        const bool is_exit = choice.exit.node == exit.node && (exit.number == 0 || choice.exit == exit);
        if (!is_exit && (choice.next == kNoNode || !passes[choice.next])) continue;
        passes[choice.exit.node] = true;
        amounts_[choice.exit.node] += choice.share * (is_exit ? 1 : amounts_[choice.next]);
    }
    std::vector<std::optional<double>> shares;
    shares.reserve(sources.size());
    for (const auto& [node, amount] : sources)
        shares.push_back(passes[node] ? std::optional(amounts_[node]) : std::nullopt);
    return shares;
}

AdaptiveCounts count_adaptive_switches(const Fabric& fabric) {
    AdaptiveCounts counts;
    for (const Node& node : fabric.nodes) {
        counts.adaptive += node.groups ? 1 : 0;
        counts.refused += node.adaptive_refusal ? 1 : 0;
    }
    return counts;
}

}  // namespace weft
