#include "multicast/tree.hpp"

#include "routing/proof/broadcast.hpp"
#include "routing/proof/proof.hpp"

namespace weft::multicast {

Tree::Tree(const Fabric& fabric, std::shared_ptr<const routing::Tables> tables)
    : tables_(std::move(tables)), tallies_(tables_->network->switches.size()) {
    const routing::Network& network = *tables_->network;
    for (const weft_switch& entry : network.switches) {
        const NodeId id = fabric.find(entry.guid);
        const Node& node = fabric[id];
        const unsigned top = node.switch_info[IB_SW_MCAST_FDB_TOP_F];
        const unsigned mlids = std::min(node.switch_info[IB_SW_MCAST_FDB_CAP_F], 0x10000U - kFirstMulticastLid);
        Switch& added = switches_.emplace_back(Switch{entry.guid, node.port_count()});
        added.capacity = (mlids + kMlidsPerBlock - 1) / kMlidsPerBlock;
        if (fabric.can({id, 0}, capability::kMulticastTop) && top >= kFirstMulticastLid)
            added.exposed = (top - kFirstMulticastLid) / kMlidsPerBlock + 1;
        for (unsigned port = 0; port <= node.port_count(); ++port) {
            added.running[port] = node.ports[port].state() == PortState::active;
            added.up[port] = node.ports[port].state() != PortState::down;
        }
        for (const weft_endpoint& endpoint : endpoints_on(switches_.size() - 1)) added.harmless.set(endpoint.port);
        added.kept = added.harmless;
    }
    proof::Broadcast broadcast(*tables_->evidence->wiring, *tables_);
    broadcast.use_tree(tables_->multicast_parent);
    for (const std::uint32_t up : tables_->multicast_parent) {
        if (up == WEFT_NONE) continue;
        for (const weft_link& link : {network.links[up], network.links[network.links[up].reverse]}) {
            Switch& from = switches_[link.from];
            from.harmless.set(link.port);
            from.proved[link.port] = from.kept[link.port] = broadcast.uses(up);
        }
    }
}

std::span<const weft_endpoint> Tree::endpoints_on(std::uint32_t switch_number) const {
    const weft_switch& entry = tables_->network->switches[switch_number];
    return std::span(tables_->network->endpoints).subspan(entry.first_endpoint, entry.endpoint_count);
}

bool Tree::cut_off(std::uint32_t switch_number) {
    const weft_switch& entry = tables_->network->switches[switch_number];
    bool is_news = false;
    for (const weft_link& link : std::span(tables_->network->links).subspan(entry.first_link, entry.link_count)) {
        Switch& neighbour = switches_[link.to];
        is_news |= neighbour.harmless.test(link.peer_port);
        for (PortSet* ports : {&neighbour.harmless, &neighbour.proved, &neighbour.kept}) ports->reset(link.peer_port);
    }
    return is_news;
}

void Tree::close(Place exit) {
    Switch& entry = switches_.at(routing::switch_number(*tables_->network, exit.first));
    for (PortSet* ports : {&entry.harmless, &entry.proved, &entry.kept}) ports->reset(exit.second);
}

std::vector<Tree::Mask> Tree::masks(std::span<const Attachment> attachments) {
    const routing::Network& network = *tables_->network;
    if (endpoints_.empty() && !attachments.empty())
        for (const weft_endpoint& endpoint : network.endpoints) endpoints_.emplace(endpoint.guid, &endpoint);

    std::vector<std::uint32_t> touched;
    Tally all;
    for (const Attachment& attachment : attachments) {
        const auto found = endpoints_.find(attachment.port);
        if (found == endpoints_.end()) continue;
        ++all.attached;
        all.receivers += attachment.receives;
        std::uint32_t at = found->second->attached_to;
        if (attachment.receives) tallies_[at].ports.set(found->second->port);
        while (at != WEFT_NONE) {
            if (tallies_[at].attached++ == 0) touched.push_back(at);
            tallies_[at].receivers += attachment.receives;
            const std::uint32_t up = tables_->multicast_parent[at];
            at = up == WEFT_NONE ? up : network.links[up].to;
        }
    }
    for (const std::uint32_t at : touched) {
        if (tables_->multicast_parent[at] == WEFT_NONE) continue;
        const weft_link& up = network.links[tables_->multicast_parent[at]];
        Tally& below = tallies_[at];
        if (all.receivers > below.receivers) below.ports.set(up.port);
        if (all.attached > below.attached && below.receivers > 0) tallies_[up.to].ports.set(up.peer_port);
    }
    std::vector<Mask> result;
    result.reserve(touched.size());
    for (const std::uint32_t at : touched)
        result.push_back({at, std::exchange(tallies_[at], {}).ports & switches_[at].harmless});
    return result;
}

}  // namespace weft::multicast
