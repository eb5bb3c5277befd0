#include "program/port_writer.hpp"

#include "plan/m_key_plan.hpp"
#include "program/reset_check.hpp"

namespace weft {

Task PortWriter::configure(bool sets_m_keys) {
    sets_m_keys_ = sets_m_keys;
    // A new M_Key goes first and alone: whatever was queued behind it would carry the old one.
    for (const PortRef port : fabric_.end_ports(writer_.nodes()))
        if (lacks_m_key(port) && writer_.is_writable(port)) configure(port);
    co_await writer_.done();
    for (const NodeId node : writer_.nodes())
        for (const PortRef port : writer_.writable_ports(node)) configure(port);
    co_await writer_.done();
    // Silence is no refusal, and no reason to take a link down.
    for (const Failure& failure : writer_.failures()) {
        if (failure.answered && !failure.was_forgotten) continue;
        for (HeldPort* port : writer_.held().ports_of(fabric_.find(failure.place.first)))
            port->written.needs_down = false;
    }
}

void PortWriter::configure(PortRef ref) {
    HeldPort& port = writer_.held()[ref];
    std::uint64_t fingerprint = plan_.fingerprint(ref);
    if (port.written.port_info == fingerprint) return;
    configure_fdr10(ref);
    Attribute wanted = plan_.wanted(ref);
    if (!sets_m_keys_ && fabric_.is_end_port(ref) && lacks_m_key(ref)) {
        wanted.set_wide(IB_PORT_MKEY_F, port.info.wide(IB_PORT_MKEY_F));
        for (const auto field : {IB_PORT_MKEY_PROT_BITS_F, IB_PORT_MKEY_LEASE_F}) wanted.set(field, port.info[field]);
        // The port is ours, but a later pass has to look at it again.
        fingerprint = ~fingerprint | 1;
    }
    // A running link keeps its MTU and VLs. It stays unfinished, as a later plan may have it restarted.
    for (const auto field : {IB_PORT_NEIGHBOR_MTU_F, IB_PORT_OPER_VLS_F}) {
        if (!fabric_[ref].peer || port.state() <= PortState::init || wanted[field] == port.info[field]) continue;
        wanted.set(field, port.info[field]);
        fingerprint = 0;
    }
    if (wanted == port.info) {
        port.written.port_info = fingerprint;
        return;
    }
    const auto changes = [&](MAD_FIELDS field) { return wanted[field] != port.info[field]; };
    Attribute info = port_info_for_set(wanted, PortState::unchanged);
    ask_for_enabled_rates(info, port.info, wanted);
    // A new SM LID raises no event in a host's driver, so the host would go on asking the old manager.
    if (changes(IB_PORT_SMLID_F) && may_have_clients(ref)) info.set(IB_PORT_CLIENT_REREG_F, 1);
    // This stands only if the Set fails.
    port.written.needs_down = ref.number != 0 && (changes(IB_PORT_NEIGHBOR_MTU_F) || changes(IB_PORT_OPER_VLS_F));
    send(ref, info, fingerprint);
}

bool PortWriter::lacks_m_key(PortRef port) const {
    return held_m_key(fabric_[port]) != seed_of(*writer_.plan().settings).key_for(fabric_[port].guid);
}

/// The link changes its speed when it next trains.
void PortWriter::configure_fdr10(PortRef ref) {
    constexpr unsigned kEnable = 1;
    constexpr unsigned kDisable = 2;
    const unsigned setting = writer_.plan().settings->fdr10;
    const bool enables = setting == kEnable && fabric_[ref].fdr10_disabled;
    if (!enables && !(setting == kDisable && fabric_[ref].fdr10)) return;
    Attribute speeds;
    speeds.set(IB_MLNX_EXT_PORT_STATE_CHG_ENABLE_F, 1);
    speeds.set(IB_MLNX_EXT_PORT_LINK_SPEED_ENABLED_F, enables ? 1 : 0);
    const auto warn = [=, this] {
        writer_.context().events.emit(event::kUnsupportedSetting.on(fabric_.place(ref)),
                                      "{} does not take the fdr10 setting", fabric_.name(ref));
    };
    writer_.try_set(ref, SmpAttribute::mellanox_port_info, ref.number, speeds, warn);
    writer_.held()[ref].fdr10_disabled = !enables;
}

/// The port's state does not count: another master may have activated it since we looked.
bool PortWriter::may_have_clients(PortRef port) const {
    return !writer_.plan().settings->no_clients_rereg && takes_reregister(fabric_, port);
}

void PortWriter::send(PortRef ref, const Attribute& info, std::uint64_t fingerprint) {
    const auto note = [=, this](const Attribute& held) {
        HeldPort& port = writer_.held()[ref];
        const PortState before = port.state();
        port.info = held;
        port.info.set(IB_PORT_CLIENT_REREG_F, 0);
        if (fabric_.is_end_port(ref)) {
            // The answer may hide the key, and later Sets are made from this copy.
            port.m_key = info.wide(IB_PORT_MKEY_F);
            port.info.set_wide(IB_PORT_MKEY_F, port.m_key);
        }
        // A device may not keep every field. Asking it again would not change that.
        port.written.port_info = fingerprint;
        port.written.needs_down = false;
        if (port.state() >= before) return;
        // The link has bounced meanwhile. Leave that for discovery to find.
        set_state(port.info, before);
        bounced_.insert(ref);
        look_again_.add(fabric_[ref.node].guid, Depth::ports);
    };
    // A Set whose answer is lost may have been carried out, which must not pass for another manager's work.
    writer_.held()[ref].written.port_info = 0;
    writer_.set(ref, SmpAttribute::port_info, fabric_.port_info_modifier(ref), info, note);
}

bool PortWriter::is_ready(PortRef port) const { return writer_.is_writable(port) && !bounced_.contains(port); }

std::vector<PortRef> PortWriter::ports_to_activate() const {
    std::vector<PortRef> result;
    for (const NodeId node : writer_.nodes()) {
        for (unsigned number = 0; number <= fabric_[node].port_count(); ++number) {
            const PortRef ref{node, static_cast<std::uint8_t>(number)};
            const Port& port = fabric_[ref];
            if ((port.state() != PortState::init && port.state() != PortState::armed) || !is_ready(ref)) continue;
            if (number == 0 ? fabric_[node].switch_info[IB_SW_ENHANCED_PORT0_F] != 0 : port.peer && is_ready(port.peer))
                result.push_back(ref);
        }
    }
    return result;
}

void PortWriter::advance(const std::vector<PortRef>& ports, PortState from, PortState to) {
    for (const PortRef ref : ports) {
        const Port& port = fabric_[ref];
        if (!is_ready(ref) || port.state() != from || (port.peer && fabric_[port.peer].state() < from)) continue;
        if (fabric_[ref.node].is_switch()) look_again_.add(fabric_[ref.node].guid, Depth::poll);
        send(ref, port_info_for_set(port.info, to), port.written.port_info);
    }
}

Task PortWriter::activate(std::vector<PortRef> ports) {
    advance(ports, PortState::init, PortState::armed);
    co_await writer_.done();
    co_await fail_reset_hosts(writer_, ports);
    // Traffic would make an armed host Active by itself.
    std::erase_if(ports, [&](PortRef port) { return fabric_[port].peer && !writer_.is_writable(fabric_[port].peer); });
    advance(ports, PortState::armed, PortState::active);
    co_await writer_.done();
}

}  // namespace weft
