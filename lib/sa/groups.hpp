// Multicast groups, their members and their MLIDs. The rules for joining are in member_records.cpp.
#pragma once

#include "mad/registrations.hpp"
#include "plan/multicast.hpp"
#include "sa/news.hpp"

namespace weft::sa {

using MemberRecord = std::array<std::uint8_t, member_record::kSize>;

struct Member {
    /// The port's own GUID, where an alias has joined.
    Guid port = 0;
    std::uint8_t state = 0;
    bool is_proxy = false;
};

struct Group {
    /// Without PortGID and JoinState.
    MemberRecord values{};
    /// By the GUID that joined.
    std::map<Guid, Member> members;
    /// How many members keep it alive.
    unsigned owners = 0;
    /// It comes from the partitions, and stays without members.
    bool is_configured = false;
    /// The port whose share of the MLIDs it counts against, or 0.
    Guid founder = 0;

    std::uint64_t operator[](const BitField& field) const { return field.read(values); }
    Gid mgid() const { return member_record::kMgid.read(values); }
    Lid mlid() const { return (*this)[member_record::kMlid]; }
    MemberRecord record(const Gid& port_gid, const Member& member) const;
};

class Groups {
public:
    /// An MGID, and the GUID that joined it.
    using Memberships = std::set<std::pair<Gid, Guid>>;

    explicit Groups(News& news) : news_(news) {}

    const std::map<Gid, Group>& all() const { return groups_; }
    Group* find(const Gid& mgid);
    const Group* find(const Gid& mgid) const;
    /// By port GUID.
    const std::unordered_map<Guid, Memberships>& by_port() const { return by_port_; }
    std::size_t memberships_of(Guid port) const;
    unsigned founded_by(Guid port) const;
    std::vector<Attachment> attachments(Lid mlid) const;

    /// The MLID of a solicited-node group that differs from this one only in its last three bytes, or 0.
    Lid mlid_to_share(const Gid& mgid) const;
    /// `wanted` if that is free, or else the lowest. 0 if there is none.
    Lid free_mlid(Lid wanted, unsigned capacity) const;

    /// `values` has an MGID that is not in use, and an MLID.
    Group& create(const MemberRecord& values, Guid founder);
    /// Adds to the states that the member has.
    const Member& join(Group& group, Guid guid, const Member& member);
    /// Takes states from a member. The group may go with it.
    void leave(Group& group, Guid guid, unsigned states);
    /// Removes the group unless it is configured or has an owner.
    void remove_if_unused(Group& group);

private:
    void forget(const Gid& mgid, Guid guid, const Member& member);
    void announce(unsigned trap_number, const Group& group);

    News& news_;
    std::map<Gid, Group> groups_;
    std::map<Lid, std::set<Gid>> by_mlid_;
    std::unordered_map<Guid, Memberships> by_port_;
    std::unordered_map<Guid, unsigned> founded_;
    /// No MLID below this is free.
    Lid lowest_free_ = kFirstMulticastLid;
};

}  // namespace weft::sa
