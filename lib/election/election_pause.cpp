// The election: whether a master that has stood still has been replaced meanwhile.
#include "election/election.hpp"

namespace weft {

bool Election::claims_our_place(const SmInfo& asker) const {
    if (state_ != SmState::master || !asker.is_weft || asker.state != SmState::master) return false;
    const auto known = peers_.find(asker.guid);
    return known != peers_.end() && known->second.is_in(SmState::standby) && is_trusted(known->second);
}

/// It records no answer, so it may run beside `hold`.
TaskFor<bool> Election::finds_successor() {
    bool is_found = false;
    Batch batch(context_.smps);
    for (const auto& [guid, peer] : peers_) {
        // A host that only claims to be master must not make us resign.
        if (!peer.answers || !is_trusted(peer)) continue;
        ask(batch, peer, [&is_found, before = peer.info.state](const Reply& reply) {
            const SmState now = SmInfo::decode(reply.data, SmInfoIn::reply).state;
            const bool has_given_us_up = now != before && (now == SmState::master || now == SmState::discovering);
            // One that has gone may have been master in between.
            is_found |= !reply.ok() || has_given_us_up;
        });
    }
    co_await batch.done();
    co_return is_found;
}

}  // namespace weft
