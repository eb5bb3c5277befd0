// Discovery: reading what a device says about itself.
#include "sweep/discovery.hpp"

namespace weft {
namespace {

/// Without what changes by itself or with the way an SMP came.
Attribute settings_in(Attribute port_info) {
    for (const auto field : {IB_PORT_LOCAL_PORT_F, IB_PORT_MKEY_VIOL_F, IB_PORT_PKEY_VIOL_F, IB_PORT_QKEY_VIOL_F,
                             IB_PORT_DIAG_F, IB_PORT_LINK_ROUND_TRIP_F})
        port_info.set(field, 0);
    return port_info;
}

void void_tables(Node& node) {
    node.lft = node.presumed_lft = nullptr;
    for (Port& port : node.ports) port.written = {};
}

}  // namespace

void Discovery::ask(PortRef port, SmpAttribute attribute, std::uint32_t modifier,
                    std::function<void(const Attribute&)> on_answer) {
    const auto is_present = [this, port] {
        return reachable_[port.node] && (fabric_[port.node].is_switch() || fabric_.is_end_port(port));
    };
    if (!is_present() || is_silent(port)) return;
    const Target target = target_of(fabric_, port);
    const PortRef peer = fabric_[port].peer;
    batch_.get(target, attribute, modifier, [=, this, on_answer = std::move(on_answer)](const Reply& reply) {
        const bool is_switch = fabric_[port.node].is_switch();
        if (!is_present() || (!is_switch && port != fabric_.local && fabric_[port].peer != peer)) return;
        if (reply.ok())
            on_answer(reply.data);
        else if (reply.answered && attribute == SmpAttribute::node_description)
            return;
        else if (is_switch)
            silent_.emplace(port.node, target.route);
        else if (port != fabric_.local)
            doubt_link(peer, fmt::format("{} for {}", reply.problem(), attribute_name(attribute)));
    });
}

bool Discovery::is_silent(PortRef port) const {
    return context_.quarantine.holds({context_.place(fabric_.end_port_of(port)), Ailment::silent});
}

void Discovery::inspect_switch(NodeId node, Depth depth) {
    this_round_[node] = std::max(this_round_[node], depth);
    ask({node, 0}, SmpAttribute::switch_info, 0, [this, node, depth](const Attribute& info) {
        Node& device = fabric_[node];
        const auto differs = [&](MAD_FIELDS field) { return info[field] != device.switch_info[field]; };
        const bool was_reset = differs(IB_SW_LINEAR_FDB_TOP_F);
        if (was_reset) void_tables(device);
        findings_.changed |= was_reset || differs(IB_SW_LIFE_TIME_F);
        device.switch_info = info;
        if (info[IB_SW_STATE_CHANGE_F]) return acknowledge_change(node, std::max(depth, Depth::ports));
        for (Port& port : device.ports) port.confirmed |= port.peer && port.state() == PortState::active;
        if (depth != Depth::poll || was_reset) read_switch_ports(node, depth);
    });
}

/// The bit is cleared before the ports are read, so that a later change sets it again.
void Discovery::acknowledge_change(NodeId node, Depth depth) {
    const Place place = context_.place({node, 0});
    if (!is_master_ || context_.quarantine.holds({place, Ailment::refuses_sets})) return read_switch_ports(node, depth);
    batch_.set(
        target_of(fabric_, {node, 0}), SmpAttribute::switch_info, 0, fabric_[node].switch_info,
        [=, this](const Reply& reply) {
            if (!reply.ok())
                findings_.failures.push_back({place, SmpAttribute::switch_info, 0, reply.problem(), reply.answered});
            read_switch_ports(node, depth);
        });
}

void Discovery::read_switch_ports(NodeId node, Depth depth) {
    if (depth == Depth::everything) read_description({node, 0});
    // Port 0 comes first: it has the capabilities of all.
    read_end_port({node, 0}, [this, node, depth] {
        const unsigned count = fabric_[node].port_count();
        for (unsigned step = 0; step < count; ++step) {
            // Switches that are cabled alike start at different ports, lest they all probe one neighbour at once.
            const PortRef port{node, static_cast<std::uint8_t>((step + 2 * node) % count + 1)};
            ask(port, SmpAttribute::port_info, fabric_.port_info_modifier(port), [=, this](const Attribute& info) {
                store_port_info(port, info);
                examine_link(port, depth);
            });
        }
    });
}

void Discovery::read_description(PortRef port) {
    ask(port, SmpAttribute::node_description, 0, [this, port](const Attribute& data) {
        const std::string text(data.bytes.begin(), std::ranges::find(data.bytes, 0));
        findings_.changed |= std::exchange(fabric_[port.node].description, text) != text;
    });
}

void Discovery::read_end_port(PortRef port, const Action& then) {
    const std::uint32_t modifier = fabric_.port_info_modifier(port);
    ask(port, SmpAttribute::port_info, modifier, [=, this](const Attribute& info) {
        if (!learn_key(port, info)) return read_end_port(port, then);
        const auto has_changed = [&](MAD_FIELDS field) {
            return port.number == 0 && fabric_[port].known && info[field] != fabric_[port].info[field];
        };
        if (has_changed(IB_PORT_LID_F) || has_changed(IB_PORT_SMLID_F)) void_tables(fabric_[port.node]);
        // Another master has been here, in a split too short for us to see, and may have gone further.
        if (has_changed(IB_PORT_SMLID_F))
            for (const PortRef near : fabric_.linked_ports(port.node)) queue(fabric_[near].peer.node, Depth::ports);
        store_port_info(port, info);
        const bool may_hide_speed = port.number != 0 && info[IB_PORT_LINK_SPEED_EXT_ACTIVE_F] == 0 &&
                                    (fabric_.port_info_modifier(port) & ~modifier) != 0;
        if (may_hide_speed) return read_end_port(port, then);
        if (then) then();
    });
}

/// Below protection level 2 a wrong key is answered too. Returns false if another is worth trying.
bool Discovery::learn_key(PortRef ref, const Attribute& info) {
    Port& port = fabric_[ref];
    const std::uint64_t shown = info.wide(IB_PORT_MKEY_F);
    if (shown != 0 || info[IB_PORT_MKEY_PROT_BITS_F] != 1) {
        port.m_key = shown;
        return true;
    }
    const std::vector<std::uint64_t> keys = context_.keys_of(port.guid);
    std::size_t& tried = keys_tried_[ref];
    while (tried < keys.size() && keys[tried] == port.m_key) ++tried;
    if (tried == keys.size()) return true;
    port.m_key = keys[tried++];
    return false;
}

void Discovery::store_port_info(PortRef ref, Attribute info) {
    info.set(IB_PORT_CLIENT_REREG_F, 0);
    Port& port = fabric_[ref];
    const bool came_up = port.state() == PortState::down && state_of(info) > PortState::down;
    const bool went_down = state_of(info) < port.state() || state_of(info) <= PortState::down;
    if (!port.known || settings_in(info) != settings_in(port.info)) {
        const bool is_dead_exit = ref.number != 0 && fabric_[ref.node].is_switch() && state_of(info) == PortState::down;
        (is_dead_exit ? findings_.lost_ports : findings_.changed) = true;
        port.written.port_info = 0;
    }
    port.info = info;
    port.known = true;
    if (ref.number == 0) return;
    if (state_of(info) <= PortState::down) context_.quarantine.release({context_.place(ref), Ailment::unusable_peer});
    if (went_down && port.peer) {
        // Only a switch or our own port can look across the cable again.
        const PortRef peer = port.peer;
        if (!fabric_[ref.node].is_switch() && ref != fabric_.local) queue(peer.node, Depth::ports);
        lose_link(ref);
    }
    if (came_up) read_vendor_speed(ref);
}

void Discovery::read_vendor_speed(PortRef port) {
    const Node& node = fabric_[port.node];
    fabric_[port].fdr10 = false;
    // Later devices have extended speeds. SwitchX and ConnectX-3 were also sold with FDR10 as their best.
    const unsigned model = node.info[IB_NODE_DEVID_F];
    const bool may_have_it = fabric_.can(port, capability::kExtendedSpeeds) || (model >= 0xc738 && model <= 0xc73b) ||
                             (model >= 0x1003 && model <= 0x1010);
    // One end of a link is enough.
    if (context_.settings->fdr10 == 0 || node.info[IB_NODE_VENDORID_F] != kMellanoxVendor ||
        !(node.is_switch() || port == fabric_.local) || !may_have_it || fabric_.rate(port).speed != Speed::qdr ||
        !reachable_[port.node])
        return;
    // Some firmware ignores attributes that it does not know, which must not count against the device.
    Target target = target_of(fabric_, port);
    target.device = ~target.device - 1;
    batch_.get(target, SmpAttribute::mellanox_port_info, port.number, [this, port](const Reply& reply) {
        fabric_[port].fdr10 = reply.ok() && (reply.data[IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F] & 1);
    });
}

}  // namespace weft
