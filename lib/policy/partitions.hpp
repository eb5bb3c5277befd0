// Who may talk to whom, and the multicast groups that exist without members.
#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include "mad/constants.hpp"
#include "mad/gid.hpp"

namespace weft::policy {

/// A P_Key without its membership bit.
constexpr std::uint16_t partition_of(std::uint16_t pkey) { return pkey & ~kFullMember; }
constexpr std::uint16_t kDefaultPartition = partition_of(kDefaultPKey);

struct Group {
    Gid mgid;
    /// With the full bit.
    std::uint16_t pkey = kDefaultPKey;
    std::uint32_t qkey = 0x0b1b;
    std::uint32_t flow_label = 0;
    std::uint8_t mtu = 4;
    std::uint8_t rate = 3;
    std::uint8_t sl = 0;
    std::uint8_t traffic_class = 0;
    std::uint8_t scope = 2;
    bool operator==(const Group&) const = default;
};

enum class Membership : std::uint8_t { limited, full, both };

struct Member {
    /// `all` and `adapters` cover virtual ports too.
    enum class Kind : std::uint8_t { port, all, adapters, switches, routers, self, virtual_adapters };

    Kind kind = Kind::port;
    Guid guid = 0;
    Membership membership = Membership::limited;
    /// The key goes to index 0 of these ports' tables.
    bool at_index_0 = false;
    bool operator==(const Member&) const = default;
};

/// As in a partition file, in the order of Member::Kind. A port goes by its GUID.
constexpr std::array<std::string_view, 7> kMemberWords{"",     "ALL",     "ALL_CAS", "ALL_SWITCHES", "ALL_ROUTERS",
                                                       "SELF", "ALL_VCAS"};

struct Partition {
    std::string name;
    /// Without the full bit.
    std::uint16_t pkey = 0;
    std::uint8_t sl = 0;
    std::vector<Group> groups;
    /// The last that covers a port decides. The default partition also has every other port, as a limited member.
    std::vector<Member> members;
    /// Where `sl` was given, if it was.
    std::string sl_place;
};

struct Partitions {
    /// In order of P_Key, so the default partition, which always exists, is the last.
    std::vector<Partition> all;
    /// Nobody configured these: they were read from the ports of a fabric that another manager had partitioned.
    bool is_adopted = false;

    /// What holds without a policy: all ports are full members of the default partition, which has IPoIB.
    static Partitions open();
    /// Ignores the full bit. Null if there is none.
    const Partition* find(std::uint16_t pkey) const;
    /// Whether a manager that made all hosts full members of the default partition would change their rights.
    bool separates_hosts() const;
    /// The port GUIDs that any partition lists.
    std::set<Guid> named_ports() const;
};

}  // namespace weft::policy
