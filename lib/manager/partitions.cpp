// What the loop learns about partitions from the fabric, as master and as standby.
#include "discover/adoption.hpp"
#include "discover/pkey_reader.hpp"
#include "manager/loop.hpp"
#include "model/hosts.hpp"
#include "plan/found_partitions.hpp"
#include "plan/partition_report.hpp"

namespace weft {

Task Manager::Loop::adopt_found_partitions(std::vector<Failure>& unread) {
    const bool is_takeover = examined_term_ != election_.term();
    const auto earlier = partitions_.in_force();
    if (!configured_.partitions && (earlier ? earlier->is_adopted : !was_overwritten_)) {
        Adoption adoption(context_, {earlier, *steering_, clients_.broadcast_groups(), is_takeover, partitioner_ != 0});
        co_await adoption.run(unread);
        // A reload may have brought a policy meanwhile.
        if (adoption.policy() && !configured_.partitions) {
            partitions_.remember(adoption.policy());
            adopt(configured_, false);
            if (is_takeover || !earlier)
                events_.emit(event::kDetail.at(Level::warning), "{}", adoption_problem(*adoption.policy()));
        }
    }
    if (!unread.empty()) co_return;
    examined_term_ = election_.term();
    partitioner_ = 0;
}

void Manager::Loop::remember_hosts() {
    const policy::Partitions& partitions = *context_.settings->partitions;
    if (!partitions.separates_hosts()) return;
    const HostNames names(fabric_);
    KnownHosts seen;
    for (const PortRef port : host_ports(fabric_))
        seen[fabric_[port].guid] = {lower_case(names.full(fabric_[port.node])), fabric_.place(fabric_[port].peer)};
    hosts_.remember(seen, partitions);
}

/// The SA has no record of the policy itself, so a standby cannot copy it. It can tell that its own is another.
Task Manager::Loop::compare_partitions() {
    std::set<Guid> managers{outside_.transport.local_port().guid};
    for (const PeerManager& peer : election_.peers()) managers.insert(peer.guid);
    const std::vector<PortRef> ports = plain_running_ports(fabric_, managers);
    co_await read_pkeys(context_, ports);

    std::string mismatch;
    const auto own = partitions_.in_force();
    if (configured_.partitions || (own && !own->is_adopted)) {
        mismatch = takeover_changes(fabric_, ports, *context_.settings);
        const bool is_open =
            std::ranges::none_of(ports, [&](PortRef port) { return is_restricted(fabric_, port, {}); });
        election_.note_leader_has_opened(is_open && !mismatch.empty() && own && own->separates_hosts());
    } else {
        co_await follow_masters_partitions();
        if (context_.settings->partitions->is_adopted)
            mismatch =
                "the fabric has had partitions, and this manager has none configured: a takeover would keep those that "
                "it finds, and give other ports none; give all managers the same partitions";
    }
    if (mismatch != partition_mismatch_ && !mismatch.empty())
        events_.emit(event::kDetail.at(Level::warning), "{}", mismatch);
    partition_mismatch_ = mismatch;
}

/// Without a policy, a standby keeps what it sees, in case the fabric no longer shows it at the takeover. Only the
/// master that had set the partitions can be believed that there are none any more.
Task Manager::Loop::follow_masters_partitions() {
    const PortRef leader = snapshot_->by_guid(election_.trusted_leader());
    if (!leader || fabric_[leader].lid() != fabric_[fabric_.local].info[IB_PORT_SMLID_F]) co_return;
    const Guid master = fabric_[leader].guid;
    Adoption adoption(context_, {nullptr, *steering_, clients_.broadcast_groups(), true});
    std::vector<Failure> unread;
    co_await adoption.run(unread);
    if (!unread.empty() || configured_.partitions || (!adoption.policy() && master != partitioner_)) co_return;
    partitioner_ = adoption.policy() ? master : 0;
    partitions_.remember(adoption.policy() ? adoption.policy()
                                           : std::make_shared<const policy::Partitions>(policy::Partitions::open()));
    adopt(configured_, false);
}

}  // namespace weft
