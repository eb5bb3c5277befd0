#include "manager/traps.hpp"

#include "mad/virtualization.hpp"

namespace weft {
namespace {

constexpr auto kKeyTrapPause = 100ms;

bool is_error_trap(unsigned number) { return number >= trap::kLinkIntegrity && number <= trap::kFlowControlWatchdog; }

}  // namespace

void Traps::receive(const Address& from, const Mad& trap) {
    ++count_;
    const Snapshot* snapshot = services_.publisher.snapshot().get();
    const Attribute notice = trap.smp_data();
    const Lid lid = notice[IB_NOTICE_ISSUER_LID_F];
    const PortRef issuer = snapshot ? snapshot->by_lid(lid) : PortRef{};
    // Anybody can send a trap, and name any issuer.
    const EndPort* sender = snapshot ? snapshot->end_port_table().by_lid(from.lid) : nullptr;
    // The repression carries the M_Key, which must not go to a guest's LID.
    const bool is_genuine = issuer && sender && sender->physical == issuer && !sender->virtual_port;
    const bool is_generic = notice[IB_NOTICE_IS_GENERIC_F] != 0;
    const bool is_about_key = is_genuine && is_generic && notice[IB_NOTICE_TRAP_NUMBER_F] == trap::kBadMKey;
    if (is_about_key && !admit_key_trap(lid)) return;
    repress(from, trap, is_genuine ? issuer : PortRef{});

    if (trap.smp_attribute() != SmpAttribute::notice) return;
    // Whether these have IsGeneric set is not known.
    if (sender) act_on_vendor_notice(notice, sender->physical);
    if (!is_generic) return;
    const unsigned number = notice[IB_NOTICE_TRAP_NUMBER_F];
    services_.context.events.emit(event::kTrap.about(issuer ? snapshot->fabric()[issuer].guid : 0),
                                  "Received Generic Notice type:{} num:{} from {}", notice[IB_NOTICE_TYPE_F], number,
                                  issuer ? snapshot->fabric().name(issuer) : fmt::format("LID {}", lid));
    // Error traps come in floods, and are of no use to hosts.
    if (is_genuine && !is_error_trap(number)) services_.clients.administration().forward(notice);
    if (services_.election.state() == SmState::master && services_.context.settings->sweep_on_trap)
        act_on(notice, issuer, is_genuine);
}

/// If the wrong key is our own, our answers to the trap are violations too, and each raises the next trap. A trap that
/// gets no answer is only repeated at the device's own pace.
bool Traps::admit_key_trap(Lid issuer) {
    const Time now = services_.context.scheduler.now();
    Time& paused_until = key_traps_paused_until_[issuer];
    if (now < paused_until) return false;
    paused_until = now + kKeyTrapPause;
    return true;
}

/// `sender` is a port of the snapshot, if that knows it. A key goes only to the LID of the port that has it. A wrong
/// one would count as a violation, so where keys are in use, an unknown sender has to repeat its trap.
void Traps::repress(const Address& to, Mad trap, PortRef sender) {
    const SweepContext& context = services_.context;
    const bool uses_keys = context.settings->m_key != 0 || context.keys.has_seen_keys();
    if (uses_keys && !sender) return;
    std::uint64_t key = 0;
    if (sender) {
        const Fabric& published = services_.publisher.snapshot()->fabric();
        // The key may have changed since the snapshot.
        const PortRef live = context.fabric.port_at(published.place(sender));
        key = live && context.fabric[live].known ? context.fabric[live].m_key : published[sender].m_key;
    }
    trap.set_method(Method::trap_repress);
    trap.set_wide(IB_MAD_MKEY_F, key);
    transport_.send(to, trap.bytes, {});
}

/// Only the sender is read, whichever port the notice names.
void Traps::act_on_vendor_notice(const Attribute& notice, PortRef sender) {
    const std::uint64_t number = trap::kVendorNumber.read(notice.bytes);
    if (number != trap::kVirtualLocalChange && number != trap::kVirtualStateChange) return;
    const Fabric& fabric = services_.publisher.snapshot()->fabric();
    services_.context.events.emit(event::kTrap.about(fabric[sender].guid), "Received Vendor Notice num:{} from {}",
                                  number, fabric.name(sender));
    std::optional<std::uint16_t> index;
    if (number == trap::kVirtualLocalChange) index = trap::kVirtualIndex.read(notice.bytes);
    if (services_.context.settings->sweep_on_trap) on_virtual_ports_(fabric.place(sender), index);
}

/// `issuer` is a port of the snapshot, if that knows it. A forged trap has its issuer read, and nothing more.
void Traps::act_on(const Attribute& notice, PortRef issuer, bool is_genuine) {
    SweepQueue& queue = services_.queue;
    const unsigned number = notice[IB_NOTICE_TRAP_NUMBER_F];
    if (!issuer) {
        if (number == trap::kLinkStateChange) queue.request(Depth::poll);
        if (number == trap::kLocalChange) queue.request(Depth::poll, {Reason::election});
        return;
    }
    const Fabric& fabric = services_.publisher.snapshot()->fabric();
    const Guid node = fabric[issuer.node].guid;
    if (number == trap::kLinkStateChange) return queue.request(node, Depth::ports);
    if (number == trap::kLocalChange) return queue.request(node, Depth::everything, {Reason::election});
    if (!is_genuine || !services_.election.may_write()) return;
    if (number == trap::kBadMKey) {
        services_.context.events.emit(event::kTrap.at(Level::warning).on(fabric.place(issuer)),
                                      "somebody showed {} a wrong M_Key; look for a stray manager or tool",
                                      fabric.name(issuer));
        queue.request(node, Depth::poll);  // Any SMP with the right key stops the lease from running out.
    } else if (is_error_trap(number)) {
        const std::uint8_t port = issuer.number != 0 ? issuer.number : trap::kPortNumber.read(notice.bytes);
        const bool is_newly_held = services_.observer.links().note_error_trap({node, port}, number);
        if (is_newly_held) queue.request(node, Depth::poll, {Reason::replan});
    }
}

}  // namespace weft
