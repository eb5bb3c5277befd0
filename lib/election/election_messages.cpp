// The election: what we tell other managers, and what we do when they tell us.
#include "election/election.hpp"
#include "election/m_key_check.hpp"

namespace weft {

void Election::receive(const Address& from, const Mad& request) {
    if (is_quiet_) return;
    // The driver leaves SMInfo to us, and with it the check of the M_Key.
    const MKeyVerdict m_key = check_m_key(context_, transport_.local_port().guid, request);
    if (m_key.drops_request) return;
    if (request.method() == Method::get && replication::is_call(request.modifier())) {
        // A call can do what a Set can, so without a secret it needs the M_Key as well.
        if (m_key.is_wrong && !has_secret()) return;
        const std::optional<Attribute> answer = replication_.answer(request.modifier(), request.smp_data());
        const Mad response =
            request.smp_response(answer ? status::kOk : status::kInvalidValue, answer.value_or(Attribute{}));
        transport_.send(from, response.bytes, {});
        return;
    }
    const SmInfo sender = SmInfo::decode(request.smp_data(), SmInfoIn::request);
    if (request.method() == Method::set && is_excluded(sender.guid)) return;
    std::uint16_t result = status::kOk;
    if (request.method() == Method::set)
        result = obey(SmCommand{request.modifier()}, sender);
    else if (sender.is_weft)
        notice(sender);
    SmInfo own = own_info();
    if (!sender.is_weft && must_put_off_handover()) own.state = SmState::not_active;
    if (m_key.hides_sm_key) own.key = 0;
    own.derives_m_key = m_key.is_derived_key;
    transport_.send(from, request.smp_response(result, own.encode(SmInfoIn::reply)).bytes, {});
}

/// OpenSM hands over even to a manager that is still discovering, and its groups would go with it.
bool Election::must_put_off_handover() const {
    if (state_ != SmState::discovering || has_decided_) return is_catching_up_;
    const Fabric& fabric = context_.fabric;
    if (!fabric.local || !fabric[fabric.local].known) return true;
    const Port& own = fabric[fabric.local];
    return own.info[IB_PORT_SMLID_F] != 0 && own.info[IB_PORT_SMLID_F] != own.lid();
}

std::uint16_t Election::obey(SmCommand what, const SmInfo& sender) {
    if (!shares_key(sender)) {
        context_.events.emit(event::kOtherManager.about(sender.guid),
                             "ignored a command from the subnet manager {:#018x}, which has another sm_key",
                             sender.guid);
        return status::kInvalidValue;
    }
    if (what == SmCommand::acknowledge) return status::kOk;
    if (has_secret()) {
        context_.events.emit(event::kOtherManager.about(sender.guid),
                             "ignored a command from the subnet manager {:#018x}, which does not show the secret",
                             sender.guid);
        return status::kInvalidValue;
    }
    const auto change = [this](bool allowed, SmState state) {
        if (!allowed) return state_ == state ? status::kOk : status::kInvalidValue;
        enter(state);
        hooks_.start_over();
        return status::kOk;
    };
    if (sender.state != SmState::master) return status::kInvalidValue;
    switch (what) {
        case SmCommand::handover:
            if (state_ == SmState::not_active) return status::kInvalidValue;
            accept_handover(sender.guid);
            return status::kOk;
        case SmCommand::disable: return change(state_ == SmState::standby, SmState::not_active);
        case SmCommand::standby: return change(state_ == SmState::not_active, SmState::standby);
        case SmCommand::discover: return change(state_ == SmState::standby, SmState::discovering);
        default: return status::kInvalidValue;
    }
}

void Election::notice(const SmInfo& asker) {
    bool is_news = false;
    if (state_ == SmState::master) {
        const auto known = peers_.find(asker.guid);
        is_news =
            known == peers_.end() || !known->second.is_in(asker.state) || known->second.info.priority != asker.priority;
    } else if (const auto leader = peers_.find(leader_); leader != peers_.end()) {
        // We wait for one that outranks us to take over, which it will not do while there is a master.
        const bool waits = leader->second.answers && leader->second.info.state != SmState::master;
        is_news = waits && asker.state == SmState::master && asker.guid != leader_ && !is_excluded(asker.guid);
    }
    if (is_news && !news_.running()) news_.start(100ms, hooks_.look_again);
}

/// Trap 144 is how a master is told to look at the managers again.
void Election::announce_to(const Peer& master) {
    constexpr unsigned kInformational = 4;
    const Fabric& fabric = context_.fabric;
    // A new look has begun. Our polls tell the master too.
    if (!fabric.local) return;
    const Port& own = fabric[fabric.local];
    if (master.lid == 0 || master.lid > kMaxUnicastLid || own.lid() == 0) return;
    Attribute notice;
    notice.set(IB_NOTICE_IS_GENERIC_F, 1);
    notice.set(IB_NOTICE_TYPE_F, kInformational);
    notice.set(IB_NOTICE_PRODUCER_F, static_cast<unsigned>(fabric[fabric.local.node].type));
    notice.set(IB_NOTICE_TRAP_NUMBER_F, trap::kLocalChange);
    notice.set(IB_NOTICE_ISSUER_LID_F, own.lid());
    notice.set(IB_NOTICE_DATA_144_LID_F, own.lid());
    notice.set(IB_NOTICE_DATA_144_CAPMASK_F, own.info[IB_PORT_CAPMASK_F]);
    Mad mad = Mad::request(MadClass::lid_routed, Method::trap, static_cast<std::uint16_t>(SmpAttribute::notice));
    mad.set_smp_data(notice);
    transport_.send({master.lid}, mad.bytes, {});
}

void Election::command(const Peer& peer, SmCommand what, OnHandedOver done) {
    // An acknowledgement speaks for the standby that we were.
    SmInfo sender = own_info();
    if (what == SmCommand::acknowledge) sender.state = SmState::standby;
    background_.set(peer.target, SmpAttribute::sm_info, static_cast<std::uint32_t>(what), sender.encode(),
                    [done = std::move(done)](const Reply& reply) { done(reply.ok() ? "" : reply.problem()); });
}

}  // namespace weft
