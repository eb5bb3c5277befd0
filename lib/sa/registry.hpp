// All that clients have registered. It belongs to the SA's thread.
#pragma once

#include "sa/aliases.hpp"
#include "sa/groups.hpp"
#include "sa/services.hpp"
#include "sa/subscriptions.hpp"
#include "state/registrations.hpp"

namespace weft::sa {

class Registry {
public:
    static constexpr unsigned kMostGroupsPerPort = 1024;
    /// A virtual port that runs on while we cannot see it would never register again, so its records wait this long.
    static constexpr Duration kAwaitFor = 1min;

    /// Takes over what still fits the subnet, and creates the configured groups.
    Registry(const View& view, const Registrations& inherited, Time now);
    Registry(const Registry&) = delete;
    Registry& operator=(const Registry&) = delete;

    /// Drops what belonged to ports that have left or lost a partition, and follows the configured groups.
    void follow(const View& before, const View& view, Time now);
    bool awaits_ports() const { return !awaited_.empty(); }
    void drop_overdue(Time now);
    Registrations records(const View& view, Time now) const;
    /// By physical port.
    std::vector<Attachment> attachments(const View& view, Lid mlid) const;

    /// A table that is being made on another thread keeps the aliases that it started with.
    std::shared_ptr<const Aliases> aliases() const { return aliases_; }
    /// The alias that had the slot leaves its groups.
    void set_alias(Guid port, unsigned slot, Guid alias);
    /// One that no port has.
    Guid generate_alias(const View& view);

    RegistryChanges pending;
    Groups groups{pending};
    Services services;
    Subscriptions subscriptions;

private:
    /// A GUID that has registrations, and may be that of a virtual port on a host that has not been read.
    struct Awaited {
        Time until;
        /// The GUID of its physical port, or 0 if we have never seen it.
        Guid carrier = 0;
    };

    void restore_aliases(const View& view, ByteView record);
    void restore_member(const View& view, ByteView record, std::optional<Time> await_until);
    void restore_service(ByteView record, Time now);
    void restore_subscription(ByteView record);
    void take_up_awaited(const View& view);
    void leave_groups(Guid port);
    void drop_port(Guid port, const Settings& settings);
    void drop_virtual_ports(const std::set<Guid>& ports);
    void drop_aliases_of_real_ports(const Snapshot& snapshot);
    void drop_ineligible_members(const View& view, Guid port);
    void configure_groups(const View& view);
    /// Returns whether members would notice.
    bool change_values(Group& group, const MemberRecord& values);
    void adjust_unconfigured(const View& view, Group& group, const std::set<Gid>& changed);

    std::shared_ptr<Aliases> aliases_ = std::make_shared<Aliases>();
    std::uint32_t generated_aliases_ = 0;
    std::map<Guid, Awaited> awaited_;
};

/// Whether there is such a port, it has a LID, and traffic can reach it.
bool is_in_service(const Snapshot& snapshot, const EndPort* port);
/// Whether the physical port with this GUID runs, and may have running virtual ports that the view lacks.
bool is_unread(const View& view, Guid port);
/// Why a port cannot be in a group, in an operator's words. Empty if it can.
std::string why_cannot_join(const View& view, const EndPort& port, const Group& group);

}  // namespace weft::sa
