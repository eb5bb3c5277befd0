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

    /// Takes over what still fits the subnet, and creates the configured groups.
    Registry(const View& view, const Registrations& inherited, Time now);
    Registry(const Registry&) = delete;
    Registry& operator=(const Registry&) = delete;

    /// Drops what belonged to ports that have left or lost a partition, and follows the configured groups.
    void follow(const View& before, const View& view);
    Registrations records(const View& view, Time now) const;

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
    void restore_aliases(const View& view, ByteView record);
    void restore_member(const View& view, ByteView record);
    void restore_service(ByteView record, Time now);
    void restore_subscription(ByteView record);
    void drop_port(Guid port, const Settings& settings);
    void drop_aliases_of_real_ports(const Snapshot& snapshot);
    void drop_ineligible_members(const View& view, Guid port);
    void configure_groups(const View& view);
    /// Returns whether members would notice.
    bool change_values(Group& group, const MemberRecord& values);
    void adjust_unconfigured(const View& view, Group& group, const std::set<Gid>& changed);

    std::shared_ptr<Aliases> aliases_ = std::make_shared<Aliases>();
    std::uint32_t generated_aliases_ = 0;
};

/// Whether there is such a port, it has a LID, and traffic can reach it.
bool is_in_service(const Snapshot& snapshot, const EndPort* port);
/// Why a port cannot be in a group, in an operator's words. Empty if it can.
std::string why_cannot_join(const View& view, const EndPort& port, const Group& group);

}  // namespace weft::sa
