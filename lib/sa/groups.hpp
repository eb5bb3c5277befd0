// Multicast groups, their members and their MLIDs. The rules for joining are in member_records.cpp.
#pragma once

#include "mad/registrations.hpp"
#include "plan/multicast.hpp"
#include "sa/registry_changes.hpp"

namespace weft::sa {

using MemberRecord = std::array<std::uint8_t, member_record::kSize>;

struct Member {
    /// The end port's own GUID, where an alias has joined.
    Guid port = 0;
    std::uint8_t state = 0;
    /// The port that asked, against whose limit this counts. 0 for a proxy that only another manager knew.
    Guid requester = 0;

    bool is_proxy() const { return requester != port; }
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

    std::uint64_t operator[](const BitField& field) const { return field.read(values); }
    Gid mgid() const { return member_record::kMgid.read(values); }
    Lid mlid() const { return (*this)[member_record::kMlid]; }
    MemberRecord record(const Gid& port_gid, const Member& member) const;
};

class Groups {
public:
    /// An MGID, and the GUID that joined it.
    using Memberships = std::set<std::pair<Gid, Guid>>;

    explicit Groups(RegistryChanges& pending) : pending_(pending) {}

    const std::map<Gid, Group>& all() const { return groups_; }
    Group* find(const Gid& mgid);
    const Group* find(const Gid& mgid) const;
    /// By port GUID.
    const std::unordered_map<Guid, Memberships>& by_port() const { return by_port_; }
    std::size_t memberships_of(Guid port) const;
    /// The memberships that the port has asked for, for itself or for others.
    unsigned requested_by(Guid port) const;
    unsigned mlids_charged_to(Guid port) const;
    /// By end port, so some may be of virtual ports.
    std::vector<Attachment> attachments(Lid mlid) const;

    /// The MLID of a solicited-node group that differs from this one only in its last three bytes, or 0.
    Lid mlid_to_share(const Gid& mgid) const;
    /// `wanted` if that is free, or else the lowest. 0 if there is none.
    Lid free_mlid(Lid wanted, unsigned capacity) const;

    /// `values` has an MGID that is not in use, and an MLID. A new MLID is charged to `founder`, unless that is 0.
    Group& create(const MemberRecord& values, Guid founder);
    /// Adds to the states that the member has. A port that joins by itself takes its membership over from a proxy.
    const Member& join(Group& group, Guid guid, const Member& member);
    /// Takes states from a member. The group may go with it.
    void leave(Group& group, Guid guid, unsigned states);
    /// The trees of its groups must follow a port to where it is now.
    void note_moved(Guid port);
    /// Removes the group unless it is configured or has an owner.
    void remove_if_unused(Group& group);
    /// Charges each MLID that has no founder to a port that keeps it in use.
    void charge_inherited_mlids();

private:
    struct MlidUse {
        std::set<Gid> groups;
        /// The port whose share of the MLIDs it counts against, or 0.
        Guid payer = 0;
    };

    void charge(MlidUse& use, Guid payer);
    Guid next_payer(const MlidUse& use) const;
    void forget(const Gid& mgid, Guid guid, const Member& member);
    void announce(unsigned trap_number, const Group& group);

    RegistryChanges& pending_;
    std::map<Gid, Group> groups_;
    std::map<Lid, MlidUse> by_mlid_;
    std::unordered_map<Guid, Memberships> by_port_;
    std::unordered_map<Guid, unsigned> requested_;
    std::unordered_map<Guid, unsigned> charged_;
    /// No MLID below this is free.
    Lid lowest_free_ = kFirstMulticastLid;
};

}  // namespace weft::sa
