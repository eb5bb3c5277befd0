#include "discover/device_reader.hpp"

#include "access/vendor_target.hpp"
#include "discover/cable_tracer.hpp"
#include "discover/silent_switches.hpp"

namespace weft {
namespace {

/// Without what changes by itself or with the way an SMP came.
Attribute settings_in(Attribute port_info) {
    for (const auto field : {IB_PORT_LOCAL_PORT_F, IB_PORT_MKEY_VIOL_F, IB_PORT_PKEY_VIOL_F, IB_PORT_QKEY_VIOL_F,
                             IB_PORT_DIAG_F, IB_PORT_LINK_ROUND_TRIP_F})
        port_info.set(field, 0);
    return port_info;
}

/// Later devices have extended speeds. SwitchX and ConnectX-3 were also sold with FDR10 as their best, and by Bull.
bool may_have_fdr10(const Fabric& fabric, PortRef port) {
    constexpr unsigned kBull = 0x119f;
    const Attribute& info = fabric[port.node].info;
    const unsigned model = info[IB_NODE_DEVID_F];
    const bool is_of_that_time = (model >= 0xc738 && model <= 0xc73b) || (model >= 0x1003 && model <= 0x1010);
    return info[IB_NODE_VENDORID_F] == kBull || (info[IB_NODE_VENDORID_F] == kMellanoxVendor &&
                                                 (is_of_that_time || fabric.can(port, capability::kExtendedSpeeds)));
}

void void_tables(Node& node) {
    node.forget_tables();
    for (Port& port : node.ports) port.written = {};
}

}  // namespace

void DeviceReader::read_local_node(Guid local_port, std::size_t attempt) {
    const std::vector<std::uint64_t> keys = context_.all_keys_of(local_port);
    if (attempt == keys.size()) return;
    walk_.batch().get({{}, 0, keys[attempt]}, SmpAttribute::node_info, 0, [=, this](const Reply& reply) {
        if (!reply.ok()) return read_local_node(local_port, attempt + 1);
        const bool is_switch = static_cast<NodeType>(reply.data[IB_NODE_TYPE_F]) == NodeType::switch_node;
        const unsigned number = is_switch ? 0 : reply.data[IB_NODE_LOCAL_PORT_F];
        if (number > reply.data[IB_NODE_NPORTS_F] || (number == 0) != is_switch) return;
        fabric_.local = {walk_.add_node(reply.data), static_cast<std::uint8_t>(number)};
        fabric_[fabric_.local].guid = reply.data.wide(IB_NODE_PORT_GUID_F);
        fabric_[fabric_.local].m_key = keys[attempt];
        walk_.mark_reachable(fabric_.local.node);
        if (is_switch)
            walk_.queue(fabric_.local.node, Depth::everything);
        else
            read_description(fabric_.local);
        read_local_port();
    });
}

void DeviceReader::read_local_port() {
    const PortRef local = fabric_.local;
    walk_.seen().has_link = local.number == 0;
    if (local.number == 0) return;
    read_end_port(local, [this, local] {
        walk_.seen().has_link = fabric_[local].state() != PortState::down;
        cables_.examine_link(local, Depth::poll);
    });
}

void DeviceReader::inspect(NodeId node, Depth depth) {
    if (!walk_.is_reachable(node)) return;
    if (fabric_[node].is_switch()) return inspect_switch(node, depth);
    for (const PortRef port : fabric_.linked_ports(node)) {
        read_description(port);
        read_end_port(port, [this, port, depth] {
            if (port == fabric_.local) cables_.examine_link(port, depth);
        });
    }
}

void DeviceReader::ask(PortRef port, SmpAttribute attribute, std::uint32_t modifier,
                       std::function<void(const Attribute&)> on_answer) {
    const auto is_present = [this, port] {
        return walk_.is_reachable(port.node) && (fabric_[port.node].is_switch() || fabric_.is_end_port(port));
    };
    if (!is_present() || walk_.is_silent(port)) return;
    const Target target = target_of(fabric_, port);
    const PortRef peer = fabric_[port].peer;
    walk_.batch().get(target, attribute, modifier, [=, this, on_answer = std::move(on_answer)](const Reply& reply) {
        const bool is_switch = fabric_[port.node].is_switch();
        if (!is_present() || (!is_switch && port != fabric_.local && fabric_[port].peer != peer)) return;
        if (reply.ok())
            on_answer(reply.data);
        else if (reply.answered && attribute == SmpAttribute::node_description)
            return;
        else if (is_switch && port.number != 0 && reply.answered && !(reply.status & status::kBusy))
            count_as_down(port, reply.problem());
        else if (is_switch)
            silent_switches_.note(port.node, target.route);
        else if (port != fabric_.local)
            cables_.doubt_link(peer, fmt::format("{} for {}", reply.problem(), attribute_name(attribute)));
    });
}

void DeviceReader::count_as_down(PortRef port, const std::string& problem) {
    if (!walk_.is_unreadable(port)) {
        context_.quarantine.hold({context_.place(port), DeviceFault::unreadable_port},
                                 {"port_unreadable",
                                  fmt::format("{} counts as down, as its switch answers {} for its PortInfo; reset the "
                                              "switch if this lasts",
                                              fabric_.name(port), problem),
                                  {fabric_[port.node].guid}});
        walk_.note_change(port.node);
    }
    if (fabric_[port].peer == fabric_.local)
        walk_.seen().obstacle =
            context_.quarantine.problem_of({context_.place(port), DeviceFault::unreadable_port}).text;
    Attribute info = fabric_[port].info;
    set_state(info, PortState::down);
    store_port_info(port, info);
}

void DeviceReader::inspect_switch(NodeId node, Depth depth) {
    walk_.note_inspection(node, depth);
    ask({node, 0}, SmpAttribute::switch_info, 0, [this, node, depth](Attribute info) {
        // A switch may show a top that it would refuse in a Set.
        if (info[IB_SW_LINEAR_FDB_TOP_F] > kMaxUnicastLid) info.set(IB_SW_LINEAR_FDB_TOP_F, 0);
        Node& device = fabric_[node];
        const auto differs = [&](MAD_FIELDS field) { return info[field] != device.switch_info[field]; };
        const bool was_reset = differs(IB_SW_LINEAR_FDB_TOP_F);
        if (was_reset && info[IB_SW_LINEAR_FDB_TOP_F] != 0 && device.ports[0].written.port_info != 0)
            walk_.seen().drift.push_back({"the LinearFDBTop of switch " + device.name(), false, {device.guid, 0}});
        if (was_reset) void_tables(device);
        if (was_reset) walk_.note_change(node, &Delta::reset);
        if (differs(IB_SW_LIFE_TIME_F)) walk_.note_change(node);
        device.switch_info = info;
        if (info[IB_SW_STATE_CHANGE_F]) return acknowledge_change(node, std::max(depth, Depth::ports));
        for (Port& port : device.ports) port.confirmed |= port.peer && port.state() == PortState::active;
        if (depth != Depth::poll || was_reset) read_switch_ports(node, depth);
    });
}

/// The bit is cleared before the ports are read, so that a later change sets it again.
void DeviceReader::acknowledge_change(NodeId node, Depth depth) {
    const Place place = context_.place({node, 0});
    if (!is_master_ || context_.quarantine.holds({place, DeviceFault::refuses_sets}))
        return read_switch_ports(node, depth);
    walk_.batch().set(
        target_of(fabric_, {node, 0}), SmpAttribute::switch_info, 0, fabric_[node].switch_info,
        [=, this](const Reply& reply) {
            if (!reply.ok())
                walk_.seen().failures.push_back({place, SmpAttribute::switch_info, 0, reply.problem(), reply.answered});
            read_switch_ports(node, depth);
        });
}

void DeviceReader::read_switch_ports(NodeId node, Depth depth) {
    if (depth == Depth::everything) read_description({node, 0});
    // Port 0 comes first: it has the capabilities of all.
    read_end_port({node, 0}, [this, node, depth] {
        const unsigned count = fabric_[node].port_count();
        for (unsigned step = 0; step < count; ++step) {
            // Switches that are cabled alike start at different ports, lest they all probe one neighbour at once.
            const PortRef port{node, static_cast<std::uint8_t>((step + 2 * node) % count + 1)};
            ask(port, SmpAttribute::port_info, fabric_.port_info_modifier(port), [=, this](const Attribute& info) {
                context_.quarantine.release({context_.place(port), DeviceFault::unreadable_port});
                notice_other_writer(port, info);
                store_port_info(port, info);
                cables_.examine_link(port, depth);
            });
        }
    });
}

void DeviceReader::read_description(PortRef port) {
    ask(port, SmpAttribute::node_description, 0, [this, port](const Attribute& data) {
        const std::string text(data.bytes.begin(), std::ranges::find(data.bytes, 0));
        if (fabric_[port.node].description != text) walk_.note_change(port.node);
        fabric_[port.node].description = text;
    });
}

void DeviceReader::read_end_port(PortRef port, const Action& then) {
    const std::uint32_t modifier = fabric_.port_info_modifier(port);
    const std::uint64_t key = fabric_[port].m_key;
    ask(port, SmpAttribute::port_info, modifier, [=, this](const Attribute& info) {
        if (!learn_key(port, info, key)) return read_end_port(port, then);
        notice_other_writer(port, info);
        const auto has_changed = [&](MAD_FIELDS field) {
            return fabric_[port].known && info[field] != fabric_[port].info[field];
        };
        const bool has_new_address = has_changed(IB_PORT_LID_F) || has_changed(IB_PORT_SMLID_F);
        if (has_new_address) fabric_[port].written = {};
        if (has_new_address && port.number == 0) {
            void_tables(fabric_[port.node]);
            walk_.note_change(port.node, &Delta::reset);
        }
        // Another master has been here, in a split too short for us to see, and may have gone further.
        if (port.number == 0 && has_changed(IB_PORT_SMLID_F))
            for (const PortRef near : fabric_.linked_ports(port.node))
                walk_.queue(fabric_[near].peer.node, Depth::ports);
        store_port_info(port, info);
        const bool may_hide_speed = port.number != 0 && info[IB_PORT_LINK_SPEED_EXT_ACTIVE_F] == 0 &&
                                    (fabric_.port_info_modifier(port) & ~modifier) != 0;
        if (may_hide_speed) return read_end_port(port, then);
        if (then) then();
    });
}

/// Only a port that we have set up and that has run ever since can tell. A reset clears the SM LID.
void DeviceReader::notice_other_writer(PortRef ref, const Attribute& info) {
    const Port& port = fabric_[ref];
    if (port.written.port_info == 0 || port.state() != PortState::active || state_of(info) != PortState::active) return;
    const auto differs = [&](MAD_FIELDS field) { return info[field] != port.info[field]; };
    const auto note = [&](std::string_view field) {
        walk_.seen().drift.push_back(context_.drift_at(ref, fmt::format("the {} of {}", field, fabric_.name(ref))));
    };
    if (!fabric_.is_end_port(ref)) {
        if (differs(IB_PORT_PART_EN_INB_F) || differs(IB_PORT_PART_EN_OUTB_F)) note("partition enforcement");
    } else if (info[IB_PORT_SMLID_F] != 0) {
        if (differs(IB_PORT_SMLID_F)) note("SM LID");
        if (differs(IB_PORT_LID_F)) note("LID");
    }
}

/// Below protection level 2 a wrong key is answered too. Returns false if another is worth trying.
bool DeviceReader::learn_key(PortRef ref, const Attribute& info, std::uint64_t sent_key) {
    Port& port = fabric_[ref];
    const std::uint64_t shown = info.wide(IB_PORT_MKEY_F);
    if (shown != 0 || info[IB_PORT_MKEY_PROT_BITS_F] != 1) {
        port.m_key = shown;
        return true;
    }
    // Another reading of this port has moved on to the next key.
    if (sent_key != port.m_key) return false;
    const std::vector<std::uint64_t> keys = context_.all_keys_of(port.guid);
    std::size_t& tried = keys_tried_[ref];
    while (tried < keys.size() && keys[tried] == port.m_key) ++tried;
    if (tried == keys.size()) return true;
    port.m_key = keys[tried++];
    return false;
}

void DeviceReader::store_port_info(PortRef ref, Attribute info) {
    info.set(IB_PORT_CLIENT_REREG_F, 0);
    Port& port = fabric_[ref];
    const bool came_up = port.state() == PortState::down && state_of(info) > PortState::down;
    const bool went_down = state_of(info) < port.state() || state_of(info) <= PortState::down;
    if (!port.known || settings_in(info) != settings_in(port.info)) {
        const bool is_dead_exit = ref.number != 0 && fabric_[ref.node].is_switch() && state_of(info) == PortState::down;
        walk_.note_change(ref.node, is_dead_exit ? &Delta::ports_down : &Delta::changed);
        port.written.port_info = 0;
    }
    port.info = info;
    port.known = true;
    if (ref.number == 0) return;
    if (state_of(info) <= PortState::down)
        context_.quarantine.release({context_.place(ref), DeviceFault::unusable_peer});
    if (went_down && port.peer) {
        // Only a switch or our own port can look across the cable again.
        const PortRef peer = port.peer;
        if (!fabric_[ref.node].is_switch() && ref != fabric_.local) walk_.queue(peer.node, Depth::ports);
        cables_.lose_link(ref);
    }
    if (came_up) read_vendor_speed(ref);
}

void DeviceReader::read_vendor_speed(PortRef port) {
    fabric_[port].fdr10 = false;
    if (context_.settings->fdr10 == 0 || !may_have_fdr10(fabric_, port) || fabric_.rate(port).speed != Speed::qdr ||
        !walk_.is_reachable(port.node))
        return;
    const Target target = vendor_target_of(fabric_, port);
    walk_.batch().get(target, SmpAttribute::mellanox_port_info, port.number, [this, port](const Reply& reply) {
        const auto has_fdr10 = [&](MAD_FIELDS field) { return reply.ok() && (reply.data[field] & 1) != 0; };
        fabric_[port].fdr10 = has_fdr10(IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F);
        fabric_[port].fdr10_disabled =
            has_fdr10(IB_MLNX_EXT_PORT_LINK_SPEED_SUPPORTED_F) && !has_fdr10(IB_MLNX_EXT_PORT_LINK_SPEED_ENABLED_F);
    });
}

}  // namespace weft
