// MCMemberRecord: the rules for creating, joining, leaving and listing groups.
#include "plan/qos_plan.hpp"
#include "sa/handlers.hpp"
#include "sa/trust.hpp"

namespace weft::sa {
namespace {

constexpr std::uint16_t kAssignedSignature = 0xa01b;
constexpr unsigned kLinkLocalScope = 2;

/// Why a request is refused. The cause is for the log.
struct Rejection {
    std::uint16_t status = status::kOk;
    std::string cause;
    Level level = Level::warning;

    explicit operator bool() const { return status != status::kOk; }
};

template <typename... Args>
Rejection invalid(fmt::format_string<Args...> format, Args&&... args) {
    return {status::kInvalidRequest, fmt::format(format, std::forward<Args>(args)...)};
}

std::string_view in_words(Selector selector) {
    return selector == Selector::greater ? "more than " : selector == Selector::less ? "less than " : "";
}

double gbps(unsigned code) { return rate_code_mbps(code) / 1000.0; }

/// What the request asks that the group does not have.
Rejection find_mismatch(const Query& query, const Group& group, bool compares_all) {
    using namespace member_record;
    if (!satisfies(query.selector(kMtu), group[kMtu.value], query[kMtu.value]))
        return invalid("it asks for an MTU of {}{} bytes, and the group has {}", in_words(query.selector(kMtu)),
                       mtu_bytes(query[kMtu.value]), mtu_bytes(group[kMtu.value]));
    if (!satisfies(query.selector(kRate), rate_code_mbps(group[kRate.value]), rate_code_mbps(query[kRate.value])))
        return invalid("it asks for {}{:g} Gb/s, and the group has {:g} Gb/s", in_words(query.selector(kRate)),
                       gbps(query[kRate.value]), gbps(group[kRate.value]));
    if (!compares_all) return {};
    if (query.has(kPKey) && partition_of(query[kPKey]) != partition_of(group[kPKey]))
        return invalid("it asks for P_Key {:#06x}, and the group has {:#06x}", query[kPKey], group[kPKey]);
    if (query.has(kQKey) && query[kQKey] != group[kQKey])
        return invalid("it asks for another Q_Key than the group has");
    for (const auto& [field, name] :
         {std::pair{kSl, "SL"}, {kTrafficClass, "traffic class"}, {kFlowLabel, "flow label"}, {kHopLimit, "hop limit"}})
        if (query.has(field) && query[field] != group[field])
            return invalid("it asks for {} {}, and the group has {}", name, query[field], group[field]);
    return {};
}

/// A Set or Delete, for the port that it names.
class MemberRequest {
public:
    MemberRequest(const Query& query, Registry& registry)
        : query_(query),
          groups_(registry.groups),
          gid_(query[member_record::kPortGid]),
          port_(query.port_with(gid_)),
          requester_(query.requester.guid),
          states_(query[member_record::kJoinState]) {}

    Rejection join(MemberRecord& reply) {
        if (Rejection rejection = check_components()) return rejection;
        if (states_ == 0) return invalid("its JoinState is 0");
        Group* group = groups_.find(query_[member_record::kMgid]);
        const unsigned most =
            registration_limit(query_, query_.settings().sa_etm_max_num_mcgs, Registry::kMostGroupsPerPort);
        if (!is_counted(group) && groups_.requested_by(requester_) >= most)
            return {status::kNoResources, fmt::format("a port may ask for {} memberships", most)};
        if (Rejection rejection = group ? check_join(*group) : create(group)) return rejection;
        reply = group->record(gid_, groups_.join(*group, gid_.guid, {port_->guid, states_, requester_}));
        return {};
    }

    Rejection leave(MemberRecord& reply) {
        if (Rejection rejection = check_components()) return rejection;
        Group* group = groups_.find(query_[member_record::kMgid]);
        if (!group || !group->members.contains(gid_.guid)) return invalid("the port is no member");
        Member rest = group->members.at(gid_.guid);
        if (Rejection rejection = check_authority(*group)) return rejection;
        if (!query_.trusted && port_ != &query_.requester && rest.requester != 0 && rest.requester != requester_)
            return invalid("another proxy has joined the port");
        if (states_ == 0 || (states_ & ~rest.state) != 0) return invalid("the port has not joined in that way");
        rest.state &= ~states_;
        reply = group->record(gid_, rest);
        groups_.leave(*group, gid_.guid, states_);
        return {};
    }

    std::string port_name() const { return name_of(query_.fabric(), port_ ? *port_ : query_.requester); }

private:
    /// Whether the join adds nothing to what the requester has asked for.
    bool is_counted(const Group* group) const {
        if (!group || !group->members.contains(gid_.guid)) return false;
        return port_ != &query_.requester || !group->members.at(gid_.guid).is_proxy();
    }

    Rejection check_components() const {
        using namespace member_record;
        if (query_.settings().disable_multicast) return {status::kUnsupported, "disable_multicast is set", Level::info};
        if (!query_.has(kMgid) || !query_.has(kPortGid) || !query_.has(kJoinState))
            return {status::kMissingComponents, "it lacks MGID, PortGID or JoinState"};
        if (!query_.view.is_on_subnet(gid_))
            return {status::kInvalidGid, "its PortGID has the prefix of another subnet"};
        if (!port_ || !query_.sees(*port_)) return invalid("it is for a port that is unknown, or in other partitions");
        return {};
    }

    Rejection check_authority(const Group& group) const {
        if (port_ == &query_.requester) return {};
        const auto member = group.members.find(gid_.guid);
        if (member != group.members.end() && !member->second.is_proxy())
            return invalid("the port has joined by itself, and the request comes from another");
        if (!query_.sees_partition(group[member_record::kPKey]))
            return invalid("the request comes from a port outside the group's partition");
        return {};
    }

    Rejection check_join(const Group& group) const {
        if (Rejection rejection = check_authority(group)) return rejection;
        if (const std::string cause = why_cannot_join(query_.view, *port_, group); !cause.empty())
            return invalid("{}", cause);
        return find_mismatch(query_, group, query_.settings().mcgroup_join_validation);
    }

    Rejection create(Group*& created) {
        using namespace member_record;
        const Gid mgid = query_[kMgid];
        if (!std::ranges::all_of(std::array{kQKey, kPKey, kSl, kFlowLabel, kTrafficClass},
                                 [&](const Component& field) { return query_.has(field); })) {
            if (mgid == Gid::broadcast(mgid.pkey(), mgid.scope()))
                return {status::kMissingComponents, "there is no such group: give its partition the flag ipoib"};
            return {status::kMissingComponents, "there is no such group", Level::info};
        }
        if (!(states_ & join_state::kOwning))
            return {status::kInvalidRequest, "there is no such group, and only a full member can create one",
                    Level::info};
        Group draft{Group{first_bytes<kSize>(query_.record)}.record({}, {})};
        if (Rejection rejection = choose_values(draft)) return rejection;
        if (Rejection rejection = mgid == Gid{} ? Rejection{} : check_mgid(draft)) return rejection;
        if (Rejection rejection = check_join(draft)) return rejection;

        const unsigned capacity = query_.snapshot().mlid_capacity();
        const Lid shared = query_.settings().consolidate_ipv6_snm_req ? groups_.mlid_to_share(mgid) : 0;
        const Lid mlid = shared ? shared : groups_.free_mlid(query_.has(kMlid) ? query_[kMlid] : 0, capacity);
        if (mlid == 0)
            return {status::kNoResources,
                    fmt::format("all {} MLIDs are in use: with IPv6, set consolidate_ipv6_snm_req", capacity)};
        if (const unsigned share = std::max(capacity / 4, 64U);
            !shared && groups_.mlids_charged_to(requester_) >= share)
            return {status::kNoResources, fmt::format("a port may create {} groups", share)};
        kMlid.write(draft.values, mlid);
        if (mgid == Gid{}) kMgid.write(draft.values, generate_mgid(mlid));
        kScope.write(draft.values, draft.mgid().scope());
        created = &groups_.create(draft.values, requester_);
        return {};
    }

    /// Within what the creator's port can do.
    Rejection choose_values(Group& draft) const {
        using namespace member_record;
        const unsigned port_mtu = usable_mtu(query_.fabric()[port_->physical]);
        const auto mtu = select(query_.selector(kMtu), port_mtu, query_[kMtu.value]);
        if (!mtu || *mtu < 1)
            return invalid("it asks for an MTU of {}{} bytes, and the port has {}", in_words(query_.selector(kMtu)),
                           mtu_bytes(query_[kMtu.value]), mtu_bytes(port_mtu));
        const unsigned port_mbps = query_.fabric().rate(port_->physical).mbps();
        const auto mbps = select(query_.selector(kRate), port_mbps, rate_code_mbps(query_[kRate.value]));
        // A port knows the code that it asks for, whatever its capabilities say.
        const bool names_code = query_.selector(kRate) == Selector::exactly;
        const unsigned newest_code = names_code ? query_.view.newest_rate_code() : query_.newest_rate_code(*port_);
        const unsigned rate = mbps ? rate_code(*mbps, newest_code) : 0;
        if (rate == 0)
            return invalid("it asks for {}{:g} Gb/s, and the port's link runs at {:g} Gb/s",
                           in_words(query_.selector(kRate)), gbps(query_[kRate.value]), port_mbps / 1000.0);
        const routing::Tables& tables = *query_.snapshot().tables();
        const unsigned sl = query_[kSl];
        if (tables.multicast_sl(sl) != sl)
            return invalid("multicast on SL {} is not proved free of deadlock under {}", sl, tables.engine);
        if (tables.class_count == 0 && !(deliverable_sls(query_.settings()) >> sl & 1))
            return invalid("qos_sl2vl drops SL {}", sl);
        kMtu.write_exactly(draft.values, *mtu);
        kRate.write_exactly(draft.values, rate);
        kLifetime.write_exactly(
            draft.values, query_.has(kLifetime.value) ? query_[kLifetime.value] : query_.settings().subnet_timeout);
        if (!query_.has(kHopLimit)) kHopLimit.write(draft.values, 0);
        return {};
    }

    Rejection check_mgid(Group& draft) const {
        using namespace member_record;
        const Gid mgid = draft.mgid();
        if (!mgid.is_multicast()) return invalid("that is not the address of a group");
        if (!query_.settings().ipoib_mcgroup_creation_validation) return {};
        if (!mgid.is_ip()) {
            if (mgid.flags() > 1) return invalid("its MGID has reserved flags");
            const bool is_ours = mgid.signature() == kAssignedSignature && mgid.scope() == kLinkLocalScope;
            return is_ours ? invalid("only the SA assigns such MGIDs") : Rejection{};
        }
        const Gid address = Gid::broadcast(mgid.pkey(), mgid.scope());
        if (address == mgid) {
            // Its values bind all IP groups of that partition.
            const bool is_own = partition_of(mgid.pkey()) == partition_of(draft[kPKey]);
            return is_own ? Rejection{} : invalid("that is the broadcast group of another partition");
        }
        const Group* broadcast = groups_.find(address);
        if (!broadcast) return invalid("its partition has no broadcast group: give it the flag ipoib");
        if (Rejection rejection = find_mismatch(query_, *broadcast, true))
            return invalid("it differs from the broadcast group: {}", rejection.cause);
        for (const Selected& field : {kMtu, kRate}) field.write_exactly(draft.values, (*broadcast)[field.value]);
        return {};
    }

    /// The scope and the signature, the subnet's prefix, and a number that no group has.
    Gid generate_mgid(Lid mlid) const {
        const std::uint64_t scope = query_.has(member_record::kScope) ? query_[member_record::kScope] : kLinkLocalScope;
        const std::uint64_t prefix = query_.settings().subnet_prefix;
        Gid mgid{0xff10000000000000 | scope << 48 | std::uint64_t{kAssignedSignature} << 32 | prefix >> 32,
                 prefix << 32 | std::uint64_t{mlid} << 16};
        while (groups_.find(mgid)) ++mgid.guid;
        return mgid;
    }

    const Query& query_;
    Groups& groups_;
    Gid gid_;
    const EndPort* port_;
    Guid requester_;
    std::uint8_t states_;
};

void add_group(const Query& query, const Group& group, Answer& answer) {
    using namespace member_record;
    if (!query.sees_partition(group[kPKey]) || find_mismatch(query, group, true) ||
        !satisfies(query.selector(kLifetime), group[kLifetime.value], query[kLifetime.value]))
        return;
    for (const Component& field : {kMlid, kScope})
        if (query.has(field) && query[field] != group[field]) return;
    const auto fits = [&](const Member& member) {
        return (!query.has(kJoinState) || (member.state & query[kJoinState]) == query[kJoinState]) &&
               (!query.has(kProxyJoin) || member.is_proxy() == (query[kProxyJoin] != 0));
    };
    if (query.has(kPortGid)) {
        const auto member = group.members.find(query[kPortGid].guid);
        if (member == group.members.end() || !query.view.is_on_subnet(query[kPortGid]) || !fits(member->second)) return;
        answer.add(query.trusted ? group.record(query[kPortGid], member->second) : group.values);
    } else if (query.trusted && !group.members.empty()) {
        for (const auto& [guid, member] : group.members)
            if (fits(member)) answer.add(group.record(query.view.gid(guid), member));
    } else {
        answer.add(group.values);
    }
}

}  // namespace

Answer member_records(const Query& query, Registry& registry) {
    Answer answer(member_record::kSize);
    if (!query.has(member_record::kMgid))
        for (const auto& [mgid, group] : registry.groups.all()) add_group(query, group, answer);
    else if (const Group* group = registry.groups.find(query[member_record::kMgid]))
        add_group(query, *group, answer);
    return answer;
}

Answer join_group(const Query& query, Registry& registry) {
    MemberRequest request(query, registry);
    MemberRecord reply{};
    Rejection rejection = request.join(reply);
    if (!rejection) return Answer::of(reply);
    registry.pending.refusals.push_back(
        {rejection.level, query[member_record::kMgid], request.port_name(), std::move(rejection.cause)});
    return Answer::refusal(rejection.status);
}

/// Hosts leave groups that they have lost anyway, so a refusal is nothing for the log.
Answer leave_group(const Query& query, Registry& registry) {
    MemberRecord reply{};
    const Rejection rejection = MemberRequest(query, registry).leave(reply);
    return rejection ? Answer::refusal(rejection.status) : Answer::of(reply);
}

}  // namespace weft::sa
