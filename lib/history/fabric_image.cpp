#include "history/fabric_image.hpp"

#include "model/virtual_ports.hpp"

namespace weft::history {

auto fields_of(Layout /*layout*/, Is<VirtualPort> auto& port) {
    return std::tie(port.index, port.guid, port.node_guid, port.description, port.state, port.needs_lid, port.lid,
                    port.lid_index, port.capabilities, port.partition_cap, port.pkeys);
}

auto fields_of(Layout /*layout*/, Is<Virtualization> auto& all) {
    return std::tie(all.info, all.ports, all.waiting, all.own);
}

namespace {

/// All but its PortInfo and its cable.
auto port_fields(Is<Port> auto& port) {
    return std::tie(port.guid, port.pkeys, port.virtualization, port.written.pkeys_known, port.reordered_sls,
                    port.takes_reordered, port.refuses_reordered_sls, port.known, port.fdr10, port.fdr10_disabled,
                    port.refuses_sl2vl, port.refuses_vl_arbitration);
}

auto node_fields(Is<Node> auto& node) {
    return std::tie(node.description, node.mapped_name, node.switch_info, node.ar_info, node.adaptive_refusal,
                    node.has_foreign_lft);
}

Place place_or_none(const Fabric& fabric, PortRef port) { return port ? fabric.place(port) : Place{}; }

Bytes packed_node(const Fabric& fabric, const Node& node) {
    Packer out;
    out.put(node.info, node_fields(node), node.lft != nullptr);
    out.sized(node.route.ports());
    out.number(node.port_count());
    for (const Port& port : node.ports) {
        Attribute info = port.info;
        info.set_wide(IB_PORT_MKEY_F, 0);
        out.put(info, port_fields(port), place_or_none(fabric, port.peer));
    }
    return std::move(out.bytes);
}

/// Ports that are shared name the same peers by number, but those may be other nodes now.
bool is_same_node(const Fabric& fabric, const Node& node, const Fabric& earlier, const Node& was) {
    return node.ports.begin() == was.ports.begin() && node.info == was.info && node.route == was.route &&
           node_fields(node) == node_fields(was) && !node.lft == !was.lft &&
           std::ranges::all_of(node.ports, [&](const Port& port) {
               return !port.peer || fabric[port.peer.node].guid == earlier[port.peer.node].guid;
           });
}

/// The entries come first and have two bytes each, so that a change of some moves no others.
PartBytes packed_groups(const routing::GroupRow& groups) {
    if (!groups) return nullptr;
    Packer out;
    const std::size_t count = groups->entries ? groups->entries->size() : 0;
    out.number(count);
    for (std::size_t lid = 0; lid < count; ++lid) {
        out.bytes.push_back(groups->entry(lid) & 0xff);
        out.bytes.push_back(groups->entry(lid) >> 8);
    }
    out.number(groups->ports.size());
    for (const routing::PortSet& set : groups->ports) {
        Bytes numbers;
        for (std::size_t number = 0; number < set.size(); ++number)
            if (set[number]) numbers.push_back(number);
        out.sized(numbers);
    }
    return std::make_shared<const Bytes>(std::move(out.bytes));
}

routing::GroupRow groups_in(const Bytes& bytes) {
    Unpacker in(bytes);
    std::vector<std::uint16_t> entries(in.number(kPermissiveLid));
    const ByteView pairs = in.raw(2 * entries.size());
    for (std::size_t lid = 0; lid < entries.size(); ++lid) entries[lid] = pairs[2 * lid] | pairs[2 * lid + 1] << 8;
    routing::Groups groups{{}, std::make_shared<const std::vector<std::uint16_t>>(std::move(entries))};
    for (std::size_t left = in.number(routing::kPinned); left > 0; --left) {
        routing::PortSet& set = groups.ports.emplace_back();
        for (const std::uint8_t number : in.sized()) set.set(number);
    }
    return std::make_shared<const routing::Groups>(std::move(groups));
}

void check_virtual_ports(const Port& port) {
    if (!port.virtualization) return;
    for (const VirtualPort& each : port.virtualization->all())
        expect(each.index <= kHighestVirtualIndex, "virtual port");
}

/// `order` has the GUIDs by the new ids.
bool has_same_peer_ids(const Fabric& earlier, NodeId id, const std::vector<Guid>& order) {
    return std::ranges::all_of(earlier[id].ports, [&](const Port& port) {
        return !port.peer || (port.peer.node < order.size() && order[port.peer.node] == earlier[port.peer.node].guid);
    });
}

/// Adds the next of `order`, and the far ends of its cables to `cables` unless its ports are shared.
void add_stored_node(Fabric& fabric, const Image& image, const std::vector<Guid>& order,
                     const std::optional<DecodedFabric>& earlier, std::vector<std::pair<PortRef, Place>>& cables) {
    const Guid guid = order[fabric.nodes.size()];
    Unpacker in(image.at(Part::node, guid));
    auto info = in.take<Attribute>();
    info.set_wide(IB_NODE_GUID_F, guid);
    expect(fabric.find(guid) == kNoNode, "node");
    const NodeId id = fabric.add(info);
    Node& node = fabric[id];
    in.get(node_fields(node));
    LftRow& lft = in.take<bool>() ? node.lft : node.presumed_lft;
    lft = image.find(Part::lft, guid);
    const NodeId was = earlier ? earlier->fabric.find(guid) : kNoNode;
    const auto is_as_before = [&](Part part) {
        return was != kNoNode && image.find(part, guid) == earlier->image.find(part, guid);
    };
    if (const PartBytes groups = image.find(Part::groups, guid))
        node.groups = is_as_before(Part::groups) ? earlier->fabric[was].groups : groups_in(*groups);
    for (const std::uint8_t exit : in.raw(in.number(Route::kMaxHops))) node.route = node.route.then(exit);
    if (is_as_before(Part::node) && has_same_peer_ids(earlier->fabric, was, order)) {
        node.ports = earlier->fabric[was].ports.shared();
        return;
    }
    const std::size_t port_count = in.number(UINT8_MAX);
    if (port_count != node.port_count()) node.ports.resize(port_count + 1);
    for (std::size_t number = 0; number <= port_count; ++number) {
        Port& port = node.ports[number];
        in.get(port.info, port_fields(port));
        check_virtual_ports(port);
        const auto far = in.take<Place>();
        if (far.second != 0 && number != 0) cables.emplace_back(PortRef{id, static_cast<std::uint8_t>(number)}, far);
    }
}

void check_cables(const Fabric& fabric) {
    for (NodeId id = 0; id < fabric.nodes.size(); ++id) {
        for (unsigned number = 1; number <= fabric[id].port_count(); ++number) {
            const PortRef near{id, static_cast<std::uint8_t>(number)};
            const PortRef far = fabric[near].peer;
            expect(!far || (far.number <= fabric[far.node].port_count() && fabric[far].peer == near), "cable");
        }
    }
}

}  // namespace

void put_fabric(Image& image, const Fabric& fabric, const Fabric* earlier) {
    std::vector<Guid> order;
    order.reserve(fabric.nodes.size());
    for (const Node& node : fabric.nodes) {
        order.push_back(node.guid);
        const NodeId old_id = earlier ? earlier->find(node.guid) : kNoNode;
        const Node* was = old_id == kNoNode ? nullptr : &(*earlier)[old_id];
        if (!was || !is_same_node(fabric, node, *earlier, *was))
            image.put({Part::node, node.guid}, packed_node(fabric, node));
        if (!was || was->likely_lft() != node.likely_lft()) image.put({Part::lft, node.guid}, node.likely_lft());
        if (!was || was->groups != node.groups) image.put({Part::groups, node.guid}, packed_groups(node.groups));
    }
    image.put({Part::node_order, 0}, packed(place_or_none(fabric, fabric.local), order));
    for (const Guid guid : image.guids_of(Part::node)) {
        if (fabric.find(guid) != kNoNode) continue;
        for (const Part part : {Part::node, Part::lft, Part::groups}) image.put({part, guid}, nullptr);
    }
}

Fabric fabric_in(const Image& image, const std::optional<DecodedFabric>& earlier) {
    Unpacker in(image.at(Part::node_order));
    const auto local = in.take<Place>();
    Fabric fabric;
    std::vector<std::pair<PortRef, Place>> cables;
    const auto order = in.take<std::vector<Guid>>();
    while (fabric.nodes.size() < order.size()) add_stored_node(fabric, image, order, earlier, cables);
    for (const auto& [near, far] : cables) {
        fabric[near].peer = fabric.port_at(far);
        expect(bool(fabric[near].peer), "cable");
    }
    check_cables(fabric);
    fabric.local = fabric.port_at(local);
    expect(fabric.local || fabric.nodes.empty(), "local port");
    return fabric;
}

}  // namespace weft::history
