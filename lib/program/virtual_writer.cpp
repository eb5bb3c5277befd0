#include "program/virtual_writer.hpp"

#include "access/table_blocks.hpp"
#include "mad/virtualization.hpp"

namespace weft {
namespace {

/// Enough to show where a wrong modifier would put a key.
constexpr unsigned kMostBlocksWatched = 4;
constexpr std::size_t kBytesShown = 20;

std::string leading_bytes(const Attribute& data) {
    std::string text;
    for (const std::uint8_t byte : std::span(data.bytes).first(kBytesShown)) text += fmt::format("{:02x}", byte);
    return text;
}

Attribute with_state(Attribute info, PortState state) {
    vport_info::kState.write(info.bytes, static_cast<unsigned>(state));
    return info;
}

}  // namespace

TaskFor<bool> VirtualWriter::switch_to(bool is_enabled, Attribute info) {
    using namespace virtualization_info;
    kClientReregister.write(info.bytes, 0);
    Change change{SmpAttribute::virtualization_info, 0, info, info};
    kEnable.write(change.wanted.bytes, is_enabled ? 1 : 0);
    change.is_shown = [is_enabled](const Attribute& held) { return (kEnable.read(held.bytes) != 0) == is_enabled; };
    return make(std::move(change), (kEnable.read(info.bytes) != 0) == is_enabled);
}

TaskFor<bool> VirtualWriter::write_pkeys(VirtualPort& port, PKeys goal) {
    while (*port.pkeys != goal) {
        // A Set whose answer is lost may have been carried out.
        const PKeyTable held = std::exchange(port.pkeys, nullptr);
        PKeys step = next_pkey_step(*held, goal);
        unsigned index = 0;
        while (pkey_at(step, index) == pkey_at(*held, index)) ++index;
        const unsigned block = index / kPKeysPerBlock;
        Change change{SmpAttribute::vport_pkey_table,
                      vport_modifier(port.index, block),
                      pkey_block(step, block),
                      // A key that has been taken from a running port stays away, whatever else is undone.
                      pkey_block(port.state == PortState::active ? without_revoked(*held, goal) : *held, block),
                      {},
                      &port};
        change.is_shown = [block, slots = port.partition_cap, sent = change.wanted](const Attribute& data) {
            return pkeys_in_block(data, block, slots) == pkeys_in_block(sent, block, slots);
        };
        const bool is_done = co_await make(std::move(change), checks_.pkeys);
        if (!is_done) co_return false;
        port.pkeys = std::make_shared<const PKeys>(std::move(step));
        checks_.pkeys |= port.index != 0;
    }
    co_return true;
}

TaskFor<bool> VirtualWriter::activate(VirtualPort& port, Lid lid) {
    // Another guest may have taken the index since it was read, and must not start with these P_Keys.
    const Reply now = co_await line_.get(SmpAttribute::vport_info, vport_modifier(port.index));
    const VirtualPort present = virtual_port_in(now.data, port.index);
    if (!now.ok() || present.guid != port.guid || present.state != port.state) {
        problem_ = now.ok() ? "" : fmt::format("gives {} for VPortInfo {}", now.problem(), port.index);
        co_return false;
    }
    Change change{SmpAttribute::vport_info, vport_modifier(port.index), {}, now.data, {}, &port};
    vport_info::kClientReregister.write(change.undo.bytes, 0);
    change.wanted = with_state(change.undo, PortState::active);
    if (port.needs_lid) vport_info::kLid.write(change.wanted.bytes, lid);
    if (port.state == PortState::active) {
        change.otherwise = change.wanted;
        change.wanted = with_state(change.wanted, PortState::unchanged);
    }
    // As with a physical port, Down leads back to Init.
    const bool starts = port.state == PortState::init && port.index != 0;
    change.undo = with_state(change.undo, starts ? PortState::down : PortState::unchanged);
    change.is_shown = [&port, lid](const Attribute& data) {
        const VirtualPort held = virtual_port_in(data, port.index);
        return held.guid == port.guid && held.state == PortState::active && (port.index == 0 || held.lid == lid);
    };
    const bool is_done = co_await make(std::move(change), checks_.activation);
    if (!is_done) co_return false;
    port.state = PortState::active;
    if (port.needs_lid) port.lid = lid;
    checks_.activation |= port.index != 0;
    co_return true;
}

TaskFor<bool> VirtualWriter::make(Change change, bool is_checked) {
    std::vector<std::uint64_t> before;
    std::vector<std::uint64_t> after;
    if (!is_checked) before = co_await read_bystanders(change);
    Reply to_set = co_await line_.set(change.attribute, change.modifier, change.wanted);
    if (!to_set.ok() && change.otherwise)
        to_set = co_await line_.set(change.attribute, change.modifier, *change.otherwise);
    // Some firmware answers with the old values, and a repeated Set may be refused, so a Get has the last word.
    Reply held = to_set;
    // So it does for a port that is running, whose lost rights must really be gone.
    const bool is_running = change.port && change.port->state == PortState::active;
    if (!is_checked || is_running || !held.ok() || !change.is_shown(held.data))
        held = co_await line_.get(change.attribute, change.modifier);
    if (!is_checked) after = co_await read_bystanders(change);
    const bool is_shown = held.ok() && change.is_shown(held.data);
    if (is_shown && !line_.is_dead() && before == after) co_return true;

    const std::string set =
        fmt::format("a Set of {} with modifier {:#x}", attribute_name(change.attribute), change.modifier);
    if (line_.is_dead())
        problem_ = "does not answer in time during " + set;
    else if (before != after)
        problem_ = "changes its physical port on " + set;
    else if (!to_set.ok() || !held.ok())
        problem_ = fmt::format("gives {} for {}", (to_set.ok() ? held : to_set).problem(), set);
    else
        problem_ = fmt::format("holds {} after {} to {}", leading_bytes(held.data), set, leading_bytes(change.wanted));
    bool is_passing = line_.is_dead();
    if (!is_passing && change.port && before == after) is_passing = co_await has_gone(*change.port);
    if (is_passing || (is_checked && change.port)) co_return false;
    is_contrary_ = true;
    PortLine line = line_.renewed();
    co_await line.set(change.attribute, change.modifier, change.undo);
    co_return false;
}

TaskFor<std::vector<std::uint64_t>> VirtualWriter::read_bystanders(const Change& change) {
    const Reply physical = co_await line_.get(SmpAttribute::port_info, place_.second);
    std::vector<std::uint64_t> seen{physical.data[IB_PORT_LID_F], physical.data[IB_PORT_STATE_F]};
    if (!change.port || change.port->index == 0) co_return seen;
    if (change.attribute == SmpAttribute::vport_info) {
        const Reply own = co_await line_.get(SmpAttribute::vport_info, vport_modifier(0));
        seen.push_back(vport_info::kLid.read(own.data.bytes));
        co_return seen;
    }
    for (unsigned number = 0; number < 2 * std::min(pkey_blocks_, kMostBlocksWatched); ++number) {
        const SmpAttribute table = number % 2 == 0 ? SmpAttribute::pkey_table : SmpAttribute::vport_pkey_table;
        const Reply block = co_await line_.get(table, number / 2);
        if (block.ok()) std::ranges::copy(pkeys_in_block(block.data, 0, kPKeysPerBlock), std::back_inserter(seen));
    }
    co_return seen;
}

/// By the word of VPortState, as it may be VPortInfo that we misread.
TaskFor<bool> VirtualWriter::has_gone(const VirtualPort& port) {
    const Reply states = co_await line_.get(SmpAttribute::vport_state, port.index / kVportStatesPerBlock);
    const Reply info = co_await line_.get(SmpAttribute::vport_info, vport_modifier(port.index));
    const bool is_down =
        states.ok() && vport_state(port.index).read(states.data.bytes) <= static_cast<unsigned>(PortState::down);
    const bool is_replaced = info.ok() && virtual_port_in(info.data, port.index).guid != port.guid;
    if (is_down || is_replaced) problem_.clear();
    co_return is_down || is_replaced || line_.is_dead();
}

}  // namespace weft
