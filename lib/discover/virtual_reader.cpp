#include "discover/virtual_reader.hpp"

#include "access/table_blocks.hpp"
#include "base/text.hpp"
#include "mad/virtualization.hpp"

namespace weft {
namespace {

/// Of a larger table, only this much is used.
constexpr std::uint64_t kMostVirtualPKeys = 1024;

PortState virtual_state(std::uint64_t code) {
    const auto state = static_cast<PortState>(code);
    return state == PortState::init || state == PortState::active ? state : PortState::down;
}

bool has_same_address(const VirtualPort& a, const VirtualPort& b) {
    return a.guid == b.guid && a.state == b.state && a.needs_lid == b.needs_lid && a.lid == b.lid;
}

Task look_at_port(const SweepContext& context, PortRef port, const Fabric* earlier) {
    const Place place = context.place(port);
    const PortRef before = earlier ? earlier->port_at(place) : PortRef{};
    PortLine line(context, place, PortLine::prompt(*context.settings));
    VirtualReader reader(line, context.fabric[port].guid, before ? (*earlier)[before].virtualization : nullptr);
    bool is_read = co_await reader.read_info();
    VirtualScope scope{VirtualDepth::identities};
    if (is_read) is_read = co_await reader.read_ports(std::move(scope));
    if (is_read) context.held[port].virtualization = std::make_shared<const Virtualization>(reader.found());
}

}  // namespace

VirtualPort virtual_port_in(const Attribute& info, unsigned index) {
    const auto field = [&](BitField which) { return static_cast<std::uint16_t>(which.read(info.bytes)); };
    const bool needs_lid = field(vport_info::kNeedsLid) != 0;
    return {.index = static_cast<std::uint16_t>(index),
            .guid = vport_info::kGuid.read(info.bytes),
            .state = virtual_state(field(vport_info::kState)),
            .needs_lid = needs_lid,
            .lid = needs_lid ? field(vport_info::kLid) : Lid{0},
            .lid_index = field(vport_info::kLidIndex),
            .capabilities = field(vport_info::kCapabilities)};
}

bool VirtualReader::complain(std::string problem) {
    problem_ = std::move(problem);
    return false;
}

bool VirtualReader::is_ok(const Reply& reply, SmpAttribute attribute, unsigned index) {
    return reply.ok() || complain(fmt::format("gives {} for {} {}", reply.problem(), attribute_name(attribute), index));
}

TaskFor<bool> VirtualReader::read_info() {
    const Reply reply = co_await line_.get(SmpAttribute::virtualization_info);
    if (!reply.ok()) co_return complain(fmt::format("gives {} for VirtualizationInfo", reply.problem()));
    found_.info = reply.data;
    const std::uint64_t revision = virtualization_info::kRevision.read(reply.data.bytes);
    const std::uint64_t top = virtualization_info::kIndexTop.read(reply.data.bytes);
    const std::uint64_t cap = virtualization_info::kIndexCap.read(reply.data.bytes);
    if (revision != 0) co_return complain(fmt::format("has revision {} of VirtualizationInfo, and not 0", revision));
    if (top > cap) co_return complain(fmt::format("has a VPortIndexTop of {} above its VPortCap of {}", top, cap));
    co_return true;
}

TaskFor<bool> VirtualReader::probe() {
    const Reply own = co_await line_.get(SmpAttribute::vport_info, vport_modifier(0));
    const Guid guid = own.ok() ? vport_info::kGuid.read(own.data.bytes) : 0;
    if (own.answered && guid == 0 && !found_.is_enabled()) co_return true;
    if (!is_ok(own, SmpAttribute::vport_info, 0)) co_return false;
    if (guid != port_guid_)
        co_return complain(fmt::format("gives GUID {} for index 0, and not its own", guid_text(guid)));
    const Reply next = co_await line_.get(SmpAttribute::vport_info, vport_modifier(1));
    if (next.ok() && next.data == own.data) co_return complain("gives the same VPortInfo for indexes 0 and 1");
    co_return next.answered || is_ok(next, SmpAttribute::vport_info, 1);
}

TaskFor<bool> VirtualReader::read_ports(VirtualScope scope) {
    virtualization_info::kClientReregister.write(found_.info.bytes, 0);
    if (virtualization_info::kStateChange.read(found_.info.bytes) != 0) scope.add({VirtualDepth::starting});
    virtualization_info::kStateChange.write(found_.info.bytes, 0);
    if (!found_.is_enabled()) co_return true;
    bool is_read = true;
    if (!earlier_ || !earlier_->is_enabled()) {
        scope.depth = VirtualDepth::everything;
        is_read = co_await probe();
    }
    const unsigned top =
        std::min<unsigned>(virtualization_info::kIndexTop.read(found_.info.bytes), kHighestVirtualIndex);
    Reply states;
    for (unsigned index = 0; is_read && index <= top; ++index) {
        const unsigned block = index / kVportStatesPerBlock;
        if (index % kVportStatesPerBlock == 0) states = co_await line_.get(SmpAttribute::vport_state, block);
        if (!is_ok(states, SmpAttribute::vport_state, block)) co_return false;
        const PortState state = virtual_state(vport_state(index).read(states.data.bytes));
        // The two ends would show states that lie elsewhere in the block.
        const bool is_sample = scope.depth != VirtualDepth::states && (index == 0 || index == top);
        if (state != PortState::down || is_sample) is_read = co_await read_port(index, state, scope);
    }
    co_return is_read;
}

TaskFor<bool> VirtualReader::read_port(unsigned index, PortState state, const VirtualScope& scope) {
    const VirtualPort* known = earlier_ ? earlier_->find(index) : nullptr;
    const VirtualDepth needed = state == PortState::init ? VirtualDepth::starting : VirtualDepth::everything;
    const bool is_current =
        known && known->state == state && known->pkeys && scope.depth < needed && !scope.indexes.contains(index);
    if (is_current && scope.depth < VirtualDepth::identities) {
        add(*known);
        co_return true;
    }
    const Reply reply = co_await line_.get(SmpAttribute::vport_info, vport_modifier(index));
    VirtualPort port = virtual_port_in(reply.ok() ? reply.data : Attribute{}, index);
    if (port.state != state || !reply.answered) {
        const bool has_changed = co_await has_changed_state(index, state, reply);
        if (!has_changed) co_return false;
    }
    if (port.state == PortState::down) co_return true;
    if (is_current && has_same_address(*known, port)) {
        add(*known);
        co_return true;
    }
    const bool is_read = co_await read_details(port);
    if (is_read) {
        if (known && known->pkeys && *known->pkeys == *port.pkeys) port.pkeys = known->pkeys;
        add(std::move(port));
        co_return true;
    }
    // One that has gone meanwhile is no fault of the device's.
    const Reply now = co_await line_.get(SmpAttribute::vport_state, index / kVportStatesPerBlock);
    co_return now.ok() && virtual_state(vport_state(index).read(now.data.bytes)) == PortState::down;
}

/// VPortInfo has contradicted VPortState, which is in order only if that has changed since.
TaskFor<bool> VirtualReader::has_changed_state(unsigned index, PortState state, Reply answer) {
    const Reply now = co_await line_.get(SmpAttribute::vport_state, index / kVportStatesPerBlock);
    if (now.ok() && virtual_state(vport_state(index).read(now.data.bytes)) != state) co_return true;
    if (!is_ok(answer, SmpAttribute::vport_info, index)) co_return false;
    co_return complain(fmt::format("gives index {} state {} in VPortState, and {} in VPortInfo", index,
                                   static_cast<unsigned>(state), vport_info::kState.read(answer.data.bytes)));
}

TaskFor<bool> VirtualReader::read_details(VirtualPort& port) {
    const Reply node = co_await line_.get(SmpAttribute::vnode_info, vport_modifier(port.index));
    if (!is_ok(node, SmpAttribute::vnode_info, port.index)) co_return false;
    port.node_guid = vnode_info::kGuid.read(node.data.bytes);
    port.partition_cap =
        std::clamp<std::uint64_t>(vnode_info::kPartitionCap.read(node.data.bytes), 1, kMostVirtualPKeys);
    if (port.index != 0) {
        const Reply text = co_await line_.get(SmpAttribute::vnode_description, vport_modifier(port.index));
        if (text.ok()) port.description.assign(text.data.bytes.begin(), std::ranges::find(text.data.bytes, 0));
    }
    PKeys table;
    for (unsigned block = 0; block * kPKeysPerBlock < port.partition_cap; ++block) {
        const Reply keys = co_await line_.get(SmpAttribute::vport_pkey_table, vport_modifier(port.index, block));
        if (!is_ok(keys, SmpAttribute::vport_pkey_table, port.index)) co_return false;
        std::ranges::copy(pkeys_in_block(keys.data, block, port.partition_cap), std::back_inserter(table));
    }
    trim_pkeys(table);
    // If the block chose the port, each block would have the default partition's key.
    if (port.index == 0 && std::ranges::count(table, policy::kDefaultPartition, policy::partition_of) > 2)
        co_return complain("repeats the default P_Key in the blocks of VPortPKeyTable 0");
    port.pkeys = std::make_shared<const PKeys>(table);
    co_return true;
}

void VirtualReader::add(VirtualPort port) {
    if (port.index == 0) {
        found_.own = std::move(port);
        return;
    }
    const auto is_same = [&](const VirtualPort& other) {
        return other.index == port.index && has_same_address(other, port);
    };
    const bool was_served =
        port.state == PortState::active && earlier_ && std::ranges::any_of(earlier_->ports, is_same);
    (was_served ? found_.ports : found_.waiting).push_back(std::move(port));
}

Task look_at_virtual_ports(const SweepContext& context, std::vector<PortRef> ports, const Fabric* earlier) {
    const auto look = [&](std::size_t number) { return look_at_port(context, ports[number], earlier); };
    Task all = for_each_port(context, ports.size(), look);
    co_await all;
}

}  // namespace weft
