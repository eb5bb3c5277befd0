// What arrives unasked: traps, and requests of other managers.
#include "manager/loop.hpp"

namespace weft {

void Manager::Loop::receive(const Message& message) {
    const Mad mad = Mad::from(message.mad);
    if (mad.method() == Method::trap_repress) return;
    if (message.timed_out || mad.is_response()) return smps_.receive(message);
    if (message.mad.size() < kMadSize || !mad.is_smp() || !mad.has_known_version()) return smps_.count_malformed();
    if (mad.method() == Method::trap) return receive_trap(message.from, mad);
    if (mad.method() != Method::get && mad.method() != Method::set) return smps_.count_malformed();
    if (mad.smp_attribute() == SmpAttribute::sm_info) return election_.receive(message.from, mad);
    outside_.transport.send(message.from, mad.smp_response(status::kUnsupported, {}).bytes, {});
}

void Manager::Loop::receive_general(const Message& message) {
    const Mad mad = Mad::from(message.mad);
    if (!mad.is_device_service()) return clients_.administration().receive(message);
    outside_.scheduler.post([this, message, alive = std::weak_ptr(alive_)] {
        if (!alive.expired()) gmps_.receive(message);
    });
}

void Manager::Loop::receive_trap(const Address& from, const Mad& trap) {
    ++traps_;
    const Attribute notice = trap.smp_data();
    const Lid lid = notice[IB_NOTICE_ISSUER_LID_F];
    const PortRef issuer = snapshot_ ? snapshot_->by_lid(lid) : PortRef{};
    // Anybody can send a trap, and name any issuer.
    const bool is_genuine = issuer && snapshot_->by_lid(from.lid) == issuer;
    repress(from, trap, is_genuine ? issuer : PortRef{});

    if (trap.smp_attribute() != SmpAttribute::notice || !notice[IB_NOTICE_IS_GENERIC_F]) return;
    events_.emit(event::kDetail, "Received Generic Notice type:{} num:{} from {}", notice[IB_NOTICE_TYPE_F],
                 notice[IB_NOTICE_TRAP_NUMBER_F],
                 issuer ? snapshot_->fabric().name(issuer) : fmt::format("LID {}", lid));
    const unsigned number = notice[IB_NOTICE_TRAP_NUMBER_F];
    // Error traps come in floods, and are of no use to hosts.
    if (is_genuine && (number < trap::kLinkIntegrity || number > trap::kFlowControlWatchdog))
        clients_.administration().forward(notice);
    if (election_.state() == SmState::master && context_.settings->sweep_on_trap)
        act_on_trap(notice, issuer, is_genuine);
}

/// `sender` is a port of the snapshot, if that knows it. A key goes only to the LID of the port that has it. A wrong
/// one would count as a violation, so where keys are in use, an unknown sender has to repeat its trap.
void Manager::Loop::repress(const Address& to, Mad trap, PortRef sender) {
    const bool uses_keys = context_.settings->m_key != 0 || keys_.has_seen_keys();
    if (uses_keys && !sender) return;
    std::uint64_t key = 0;
    if (sender) {
        const Fabric& known = snapshot_->fabric();
        // The key may have changed since the snapshot.
        const PortRef live{fabric_.find(known[sender.node].guid), sender.number};
        const bool is_live = live && live.number <= fabric_[live.node].port_count() && fabric_[live].known;
        key = is_live ? fabric_[live].m_key : known[sender].m_key;
    }
    trap.set_method(Method::trap_repress);
    trap.set_wide(IB_MAD_MKEY_F, key);
    outside_.transport.send(to, trap.bytes, {});
}

/// `issuer` is a port of the snapshot, if that knows it. A trap that it did not send itself only has it read.
void Manager::Loop::act_on_trap(const Attribute& notice, PortRef issuer, bool is_genuine) {
    const unsigned number = notice[IB_NOTICE_TRAP_NUMBER_F];
    const Guid node = issuer ? snapshot_->fabric()[issuer.node].guid : 0;
    if (number == trap::kLinkStateChange) return issuer ? request(node, Depth::ports) : request(Depth::poll);
    if (number == trap::kLocalChange) {
        wants_survey_ = true;
        return issuer ? request(node, Depth::everything) : request(Depth::poll);
    }
    if (!is_genuine || !election_.may_write()) return;
    if (number == trap::kBadMKey) {
        events_.emit(event::kDetail.at(Level::warning),
                     "somebody showed {} a wrong M_Key; look for a stray manager or tool",
                     snapshot_->fabric().name(issuer));
        request(node, Depth::poll);  // Any SMP with the right key stops the lease from running out.
    } else if (number >= trap::kLinkIntegrity && number <= trap::kFlowControlWatchdog) {
        const std::uint8_t port = issuer.number != 0 ? issuer.number : trap::kPortNumber.read(notice.bytes);
        if (!link_watch_.note_error_trap({node, port}, number)) return;
        wants_plan_ = true;
        request(node, Depth::poll);
    }
}

}  // namespace weft
