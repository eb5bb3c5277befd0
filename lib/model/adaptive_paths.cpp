#include "model/adaptive_paths.hpp"

#include <set>

namespace weft {
namespace {

/// Of three bytes each. Beyond this, those of some other LID make room.
constexpr std::size_t kMostOutcomes = std::size_t{8} << 20;

}  // namespace

void AdaptivePaths::Limit::narrow(Limit other) {
    mtu = std::min(mtu, other.mtu);
    rate = std::min(rate, other.rate);
}

/// The first query pays for this, so that publishing a snapshot does not.
void AdaptivePaths::list_trunks(const Fabric& fabric) {
    std::vector<std::pair<PortRef, unsigned>> trunks;
    std::set<unsigned> rates;
    places_.resize(fabric.nodes.size());
    for (NodeId node = 0; node < fabric.nodes.size(); ++node) {
        if (!fabric[node].is_switch()) continue;
        places_[node] = exits_.size();
        exits_.emplace_back(fabric[node].ports.size());
        for (const PortRef port : fabric.linked_ports(node)) {
            if (!fabric.is_trunk(port) || fabric[port].state() < least_state_) continue;
            trunks.emplace_back(port, fabric.rate(port).mbps());
            rates.insert(trunks.back().second);
        }
    }
    rates_.assign(rates.begin(), rates.end());
    for (const auto& [port, mbps] : trunks) {
        const Limit limit{static_cast<std::uint8_t>(usable_mtu(fabric[port])),
                          static_cast<std::uint8_t>(std::ranges::lower_bound(rates_, mbps) - rates_.begin())};
        exits_[places_[port.node]][port.number] = {fabric[port].peer.node, limit};
        least_mtu_ = std::min<unsigned>(least_mtu_, limit.mtu);
    }
}

AdaptivePaths::Outcomes& AdaptivePaths::outcomes_for(Lid lid) {
    if (!outcomes_.contains(lid) && outcomes_.size() * exits_.size() > kMostOutcomes)
        outcomes_.erase(outcomes_.begin());
    return outcomes_.try_emplace(lid, exits_.size()).first->second;
}

bool AdaptivePaths::is_last_hop(const Fabric& fabric, PortRef out, Destination to) const {
    if (to.port.number == 0) return out == to.port;
    return out == fabric[to.port].peer && fabric[out].state() >= least_state_;
}

AdaptivePaths::Outcome AdaptivePaths::follow(const Fabric& fabric, NodeId at, Destination to,
                                             Outcomes& outcomes) const {
    Outcome& known = outcomes[places_[at]];
    if (known.reach != Reach::unknown) return known;
    // Tables that nobody has proved may lead back here.
    known.reach = Reach::fails;
    const routing::Forwarding forwarding = forwarding_of(fabric[at]);
    const std::vector<Exit>& exits = exits_[places_[at]];
    const std::uint8_t fixed = forwarding.port(to.lid);
    const bool keeps_to_fixed = !forwarding.spreads(to.lid) && fixed < exits.size() && exits[fixed].next != kNoNode;
    Outcome outcome{Reach::fails};
    const auto take = [&](std::size_t out) {
        if (out >= exits.size() || exits[out].next == kNoNode) return;
        const Outcome rest = follow(fabric, exits[out].next, to, outcomes);
        if (rest.reach != Reach::delivers) return;
        if (out == fixed || !keeps_to_fixed) outcome.reach = Reach::delivers;
        outcome.limit.narrow(exits[out].limit);
        outcome.limit.narrow(rest.limit);
    };
    if (is_last_hop(fabric, {at, fixed}, to)) outcome.reach = Reach::delivers;
    take(fixed);
    if (const routing::PortSet* group = forwarding.group(to.lid))
        for (std::size_t out = 1; out < exits.size(); ++out)
            if ((*group)[out]) take(out);
    known = outcome;
    return outcome;
}

std::vector<Hop> AdaptivePaths::detour(const Fabric& fabric, PortRef entry, Destination to) {
    std::call_once(is_listed_, [&] { list_trunks(fabric); });
    const std::scoped_lock lock(mutex_);
    Outcomes& outcomes = outcomes_for(to.lid);
    const auto delivers = [&](NodeId node) {
        return node != kNoNode && follow(fabric, node, to, outcomes).reach == Reach::delivers;
    };
    if (!delivers(entry.node)) return {};
    std::vector<Hop> hops;
    for (PortRef at = entry; hops.size() < kLongestPath;) {
        const routing::Forwarding forwarding = forwarding_of(fabric[at.node]);
        const std::vector<Exit>& exits = exits_[places_[at.node]];
        const auto leads_there = [&](std::uint8_t out) {
            return out < exits.size() && forwarding.sends(to.lid, out) && delivers(exits[out].next);
        };
        std::uint8_t out = forwarding.port(to.lid);
        const bool is_last = is_last_hop(fabric, {at.node, out}, to);
        for (std::size_t other = 1; !is_last && !leads_there(out) && other < exits.size(); ++other) out = other;
        hops.push_back({at.node, at.number, out});
        if (is_last) return hops;
        at = fabric[at.node].ports[out].peer;
    }
    return {};
}

void AdaptivePaths::narrow(const Fabric& fabric, Destination to, Path& path) {
    std::call_once(is_listed_, [&] { list_trunks(fabric); });
    if (rates_.empty() || (path.mtu <= least_mtu_ && path.mbps <= rates_.front())) return;
    const std::scoped_lock lock(mutex_);
    const Limit limit = follow(fabric, path.hops.front().node, to, outcomes_for(to.lid)).limit;
    path.mtu = std::min<unsigned>(path.mtu, limit.mtu);
    if (limit.rate < rates_.size()) path.mbps = std::min(path.mbps, rates_[limit.rate]);
}

}  // namespace weft
