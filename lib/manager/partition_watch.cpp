#include "manager/partition_watch.hpp"

#include "discover/adoption.hpp"
#include "discover/pkey_reader.hpp"
#include "model/hosts.hpp"
#include "plan/found_partitions.hpp"
#include "plan/partition_report.hpp"

namespace weft {

bool PartitionWatch::note_second_master() {
    const Port& own = context_.fabric[context_.fabric.local];
    was_overwritten_ = election_.term() == examined_term_ && own.info[IB_PORT_SMLID_F] != own.lid();
    return was_overwritten_;
}

Task PartitionWatch::adopt(const Delta& news, std::vector<Failure>& unread) {
    const bool is_takeover = examined_term_ != election_.term();
    const auto earlier = state_.partitions();
    const auto orders = state_.steering();
    const Fabric& fabric = context_.fabric;
    const auto may_show_partitions = [&] {
        const auto is_unknown = [&](PortRef port) { return fabric.is_running(port) && !fabric[port].pkeys; };
        return is_takeover || std::ranges::any_of(fabric.end_ports(news.nodes_with_news(fabric)), is_unknown);
    };
    if (!policy_.has_configured_partitions() &&
        (earlier ? earlier->is_adopted : !was_overwritten_ && may_show_partitions())) {
        Adoption adoption(context_,
                          {earlier, *orders, clients_.broadcast_groups(), is_takeover, followed_master_ != 0});
        co_await adoption.run(unread);
        // A reload may have brought a policy meanwhile.
        if (adoption.policy() && !policy_.has_configured_partitions()) {
            policy_.adopt(adoption.policy());
            if (is_takeover || !earlier)
                context_.events.emit(event::kPartitionProblem, "{}", adoption_problem(*adoption.policy()));
        }
    }
    if (!unread.empty()) co_return;
    examined_term_ = election_.term();
    followed_master_ = 0;
}

void PartitionWatch::remember_hosts(const Delta& news) {
    const Fabric& fabric = context_.fabric;
    const policy::Partitions& partitions = *context_.settings->partitions;
    if (!partitions.separates_hosts()) return;
    const auto is_known = [&](PortRef port) {
        const auto known = state_.hosts()->find(fabric[port].guid);
        return port.number == 0 ||
               (known != state_.hosts()->end() && known->second.place == fabric.place(fabric[port].peer) &&
                known->second.name == lower_case(host_name(fabric[port.node])));
    };
    if (std::ranges::all_of(fabric.end_ports(news.nodes_with_news(fabric)), is_known)) return;
    const HostNames names(fabric);
    KnownHosts seen;
    for (const PortRef port : host_ports(fabric))
        seen[fabric[port].guid] = {lower_case(names.full(fabric[port.node])), fabric.place(fabric[port].peer)};
    state_.remember_hosts(seen, partitions);
}

/// The SA has no record of the policy itself, so the standby of another program cannot copy it. It can tell that its
/// own is another.
TaskFor<std::string> PartitionWatch::compare(PortRef master) {
    const Fabric& fabric = context_.fabric;
    std::set<Guid> managers{fabric[fabric.local].guid};
    for (const PeerManager& peer : election_.peers()) managers.insert(peer.guid);
    const std::vector<PortRef> ports = plain_running_ports(fabric, managers);
    co_await read_pkeys(context_, ports);

    const auto own = state_.partitions();
    if (policy_.has_configured_partitions() || (own && !own->is_adopted)) {
        std::string mismatch = takeover_changes(fabric, ports, *context_.settings);
        const bool is_open = std::ranges::none_of(ports, [&](PortRef port) { return is_restricted(fabric, port, {}); });
        election_.note_leader_has_opened(is_open && !mismatch.empty() && own && own->separates_hosts());
        co_return mismatch;
    }
    co_await follow(master);
    if (!context_.settings->partitions->is_adopted) co_return "";
    co_return "the fabric has had partitions, and this manager has none configured: a takeover would keep those that "
              "it finds, and give other ports none; give all managers the same partitions";
}

/// Without a policy, a standby keeps what it sees, in case the fabric no longer shows it at the takeover. Only the
/// master that had set the partitions can be believed that there are none any more.
Task PartitionWatch::follow(PortRef master) {
    const Fabric& fabric = context_.fabric;
    if (!master || fabric[master].lid() != fabric[fabric.local].info[IB_PORT_SMLID_F]) co_return;
    const auto orders = state_.steering();
    Adoption adoption(context_, {nullptr, *orders, clients_.broadcast_groups(), true});
    std::vector<Failure> unread;
    co_await adoption.run(unread);
    if (!unread.empty() || policy_.has_configured_partitions()) co_return;
    if (adoption.policy()) {
        followed_master_ = fabric[master].guid;
        policy_.adopt(adoption.policy());
    } else if (fabric[master].guid == followed_master_) {
        followed_master_ = 0;
        policy_.adopt(std::make_shared<const policy::Partitions>(policy::Partitions::open()));
    }
}

}  // namespace weft
