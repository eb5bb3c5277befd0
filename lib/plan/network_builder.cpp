#include "plan/network_builder.hpp"

#include <deque>

#include "base/error.hpp"
#include "plan/blind_ports.hpp"
#include "routing/graph/graph.hpp"

namespace weft {
namespace {

class Builder {
public:
    Builder(const Fabric& fabric, const LidMap& lids, unsigned max_op_vls, const Avoided& avoided)
        : fabric_(fabric), lids_(lids), max_op_vls_(max_op_vls), avoided_(avoided) {}

    std::shared_ptr<const routing::Network> build() {
        std::vector<NodeId> switches = reach_switches();
        std::ranges::sort(switches, {}, [&](NodeId id) { return fabric_[id].guid; });
        for (std::uint32_t number = 0; number < switches.size(); ++number) numbers_[switches[number]] = number;
        for (const NodeId id : switches) add_switch(id);
        for (weft_link& link : network_->links) {
            const auto first = network_->links.begin() + network_->switches[link.to].first_link;
            const auto last = first + network_->switches[link.to].link_count;
            link.reverse =
                std::ranges::lower_bound(first, last, link.peer_port, {}, &weft_link::port) - network_->links.begin();
        }
        return network_;
    }

    std::shared_ptr<const routing::Network> renew_hosts(const routing::Network& previous,
                                                        const std::set<Guid>& switches) {
        network_->links = previous.links;
        network_->endpoints.reserve(previous.endpoints.size());
        for (weft_switch entry : previous.switches) {
            const auto known = std::span(previous.endpoints).subspan(entry.first_endpoint, entry.endpoint_count);
            entry.first_endpoint = network_->endpoints.size();
            if (switches.contains(entry.guid)) {
                const NodeId id = fabric_.find(entry.guid);
                numbers_[id] = network_->switches.size();
                entry.name = keep(fabric_[id].name());
                add_endpoints(id);
            } else {
                entry.name = keep(entry.name);
                for (const weft_endpoint& endpoint : known) add_endpoint(endpoint, endpoint.name);
            }
            entry.endpoint_count = network_->endpoints.size() - entry.first_endpoint;
            network_->switches.push_back(entry);
        }
        return network_;
    }

private:
    bool is_usable(NodeId id) const { return !avoided_.nodes.contains(fabric_[id].guid); }
    bool is_usable_switch(PortRef port) const { return port && fabric_[port.node].is_switch() && is_usable(port.node); }

    bool is_avoided(PortRef port) const {
        if (avoided_.links.empty()) return false;
        const PortRef peer = fabric_[port].peer;
        return (avoided_.links.contains(fabric_.place(port)) || avoided_.links.contains(fabric_.place(peer))) &&
               !only_ways_.contains(std::min(port, peer));
    }

    /// Floods from the local switch, and crosses an avoided link only when nothing else is left.
    std::vector<NodeId> reach_switches() {
        std::vector<NodeId> reached;
        std::deque<PortRef> last_resorts;
        const auto enter = [&](NodeId id) {
            if (numbers_[id] != WEFT_NONE) return false;
            numbers_[id] = 0;
            reached.push_back(id);
            return true;
        };
        if (!fabric_.local) return {};
        const PortRef start = fabric_[fabric_.local.node].is_switch() ? fabric_.local : fabric_[fabric_.local].peer;
        if (is_usable_switch(start)) enter(start.node);
        for (std::size_t next = 0; next < reached.size(); ++next) {
            for (const PortRef port : fabric_.linked_ports(reached[next])) {
                if (!is_usable_switch(fabric_[port].peer)) continue;
                if (is_avoided(port))
                    last_resorts.push_back(port);
                else
                    enter(fabric_[port].peer.node);
            }
            for (; next + 1 == reached.size() && !last_resorts.empty(); last_resorts.pop_front()) {
                const PortRef peer = fabric_[last_resorts.front()].peer;
                if (enter(peer.node)) only_ways_.insert(std::min(last_resorts.front(), peer));
            }
        }
        return reached;
    }

    void add_switch(NodeId id) {
        weft_switch entry{fabric_[id].guid, keep(fabric_[id].name())};
        entry.first_link = network_->links.size();
        entry.first_endpoint = network_->endpoints.size();
        entry.port_count = fabric_[id].port_count();
        add_endpoints(id);
        for (const PortRef port : fabric_.linked_ports(id)) {
            const PortRef peer = fabric_[port].peer;
            if (peer.node != id && is_usable_switch(peer) && !is_avoided(port)) add_link(port, peer);
        }
        entry.link_count = network_->links.size() - entry.first_link;
        entry.endpoint_count = network_->endpoints.size() - entry.first_endpoint;
        network_->switches.push_back(entry);
    }

    void add_endpoints(NodeId id) {
        const std::size_t first = network_->endpoints.size();
        add_port({id, 0}, {id, 0});
        for (const PortRef port : fabric_.linked_ports(id)) {
            const PortRef peer = fabric_[port].peer;
            if (!fabric_[peer.node].is_switch() && is_usable(peer.node)) add_port(peer, port);
        }
        add_silent_host(id, first);
    }

    /// A host that has never answered may still send. If its switch has no other, the engines and the proof would not
    /// count the routes from there, so it gets a stand-in with its LIDs.
    void add_silent_host(NodeId id, std::size_t first_endpoint) {
        if (std::ranges::any_of(std::span(network_->endpoints).subspan(first_endpoint), routing::is_host)) return;
        const Node& node = fabric_[id];
        for (unsigned number = 1; number <= node.port_count(); ++number) {
            const PortRef port{id, static_cast<std::uint8_t>(number)};
            if (fabric_[port].peer || fabric_[port].state() != PortState::active) continue;
            const std::optional<LidRange> lids = host_behind(fabric_, port, lids_);
            if (!lids) continue;
            const Guid guid = stand_in_guid(lids->first);
            add_endpoint({guid, guid, nullptr, numbers_[id], fabric_.rate(port).mbps(), lids->first, lids->count,
                          port.number, WEFT_HOST},
                         "the silent host behind " + fabric_.name(port));
            return;
        }
    }

    void add_link(PortRef port, PortRef peer) {
        // The way back is known if the other switch has had its turn.
        if (numbers_[peer.node] < network_->switches.size()) {
            const weft_switch& other = network_->switches[numbers_[peer.node]];
            const auto links = std::span(network_->links).subspan(other.first_link, other.link_count);
            const weft_link back = *std::ranges::lower_bound(links, peer.number, {}, &weft_link::port);
            network_->links.push_back({back.to, back.from, WEFT_NONE, back.mbps, port.number, peer.number, back.vls});
            return;
        }
        const unsigned vls = vl_count(
            std::min({fabric_[port].info[IB_PORT_VL_CAP_F], fabric_[peer].info[IB_PORT_VL_CAP_F], max_op_vls_}));
        const unsigned mbps = std::min(fabric_.rate(port).mbps(), fabric_.rate(peer).mbps());
        network_->links.push_back({numbers_[port.node], numbers_[peer.node], WEFT_NONE, mbps, port.number, peer.number,
                                   static_cast<std::uint8_t>(vls)});
    }

    void add_port(PortRef port, PortRef on_switch) {
        const auto found = lids_.find(fabric_[port].guid);
        if (found == lids_.end() || found->second.first == 0) return;
        const auto [lid, count] = found->second;
        const Node& node = fabric_[port.node];
        const weft_endpoint_kind kind = node.is_switch()                    ? WEFT_SWITCH
                                        : node.type == NodeType::router     ? WEFT_ROUTER
                                        : fabric_.is_aggregation_node(port) ? WEFT_AGGREGATION_NODE
                                                                            : WEFT_HOST;
        add_endpoint({fabric_[port].guid, node.guid, nullptr, numbers_[on_switch.node], fabric_.rate(on_switch).mbps(),
                      lid, count, on_switch.number, static_cast<std::uint8_t>(kind)},
                     node.name());
    }

    void add_endpoint(weft_endpoint endpoint, std::string name) {
        endpoint.name = keep(std::move(name));
        network_->endpoints.push_back(endpoint);
        network_->lid_limit = std::max<std::uint32_t>(network_->lid_limit, endpoint.lid + endpoint.lid_count);
    }

    const char* keep(std::string name) { return network_->names.emplace_back(std::move(name)).c_str(); }

    const Fabric& fabric_;
    const LidMap& lids_;
    unsigned max_op_vls_;
    const Avoided& avoided_;
    std::set<PortRef> only_ways_;
    std::vector<std::uint32_t> numbers_ = std::vector<std::uint32_t>(fabric_.nodes.size(), WEFT_NONE);
    std::shared_ptr<routing::Network> network_ = std::make_shared<routing::Network>();
};

}  // namespace

std::shared_ptr<const routing::Network> build_network(const Fabric& fabric, const LidMap& lids, unsigned max_op_vls,
                                                      const Avoided& avoided) {
    return Builder(fabric, lids, max_op_vls, avoided).build();
}

std::shared_ptr<const routing::Network> with_current_hosts(const routing::Network& previous, const Fabric& fabric,
                                                           const std::set<Guid>& switches, const LidMap& lids,
                                                           const Avoided& avoided) {
    return Builder(fabric, lids, 0, avoided).renew_hosts(previous, switches);
}

LidMap number_ports(const Fabric& fabric, unsigned lmc) {
    std::vector<PortRef> ports = fabric.end_ports();
    std::ranges::sort(ports, {}, [&](PortRef port) { return std::pair{port.number != 0, fabric[port].guid}; });
    LidMap lids;
    unsigned next = 1;
    for (const PortRef port : ports) {
        const unsigned count = port.number == 0 ? 1 : 1U << lmc;
        next = (next + count - 1) / count * count;
        if (next + count - 1 > kMaxUnicastLid)
            fail("{} ports with LMC {} need more than the {} LIDs of a subnet", ports.size(), lmc, kMaxUnicastLid);
        lids[fabric[port].guid] = {static_cast<Lid>(next), static_cast<std::uint16_t>(count)};
        next += count;
    }
    return lids;
}

}  // namespace weft
