#pragma once

#include "tests/lab/sa_client.hpp"

namespace weft {

/// An IPv4 group of the default partition.
inline Gid ip_group(std::uint32_t number) { return {Gid::broadcast(kDefaultPKey).prefix, number}; }

/// Adds a partition with IPoIB, whose members are these ports. `pkey` has the full bit if they are full members.
void add_partition(Settings& settings, const Lab& lab, std::uint16_t pkey, const std::vector<PortRef>& ports,
                   std::uint8_t sl = 0);

/// Hosts that stay in their groups as IPoIB does: they ask until they are answered, and again when they are told to, or
/// their link, LID or P_Key is new. It takes the network's `on_reregister` hook, and must live as long as that runs.
class Members {
public:
    explicit Members(Lab& lab);

    void join(PortRef port, const Gid& group);
    /// As after a restart of its driver.
    void rejoin(PortRef port);
    /// The first member that would not hear another exactly once, or stranger that would. Empty if there is none.
    std::string faults() const;
    /// As the port was last told, or 0.
    Lid mlid(PortRef port, const Gid& group) const { return hosts_.at(port).groups.at(group).mlid; }

private:
    struct Membership {
        Lid mlid = 0;
        bool is_due = true;
    };
    struct Host {
        std::unique_ptr<sim::Client> client;
        std::map<Gid, Membership> groups;
    };

    void see(const sim::ServedSmp& smp);
    bool regains_key(const sim::ServedSmp& smp) const;
    void ask_what_is_due();

    Lab& lab_;
    std::map<PortRef, Host> hosts_;
    Timer retry_;
};

}  // namespace weft
