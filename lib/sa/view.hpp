#pragma once

#include "config/settings.hpp"
#include "model/snapshot.hpp"
#include "plan/multicast.hpp"

namespace weft::sa {

struct KnownManager {
    Guid guid = 0;
    unsigned priority = 0;
    SmState state = SmState::not_active;
    bool operator==(const KnownManager&) const = default;
};

/// What the master knows of the subnet. Nothing in it changes, so any thread may read it.
struct View {
    /// Null until the first sweep has ended.
    std::shared_ptr<const Snapshot> snapshot;
    /// Null unless we are master.
    std::shared_ptr<const Settings> settings;
    /// Ourselves included.
    std::vector<KnownManager> managers;
    std::shared_ptr<const MulticastTables> multicast_tables;
    /// MulticastFDBTop by node GUID, which is written after the snapshot is taken.
    std::shared_ptr<const std::map<Guid, std::uint16_t>> multicast_tops;
    /// The snapshot is from a standby's copy, and may lack what the devices have. No request is refused by it.
    bool is_unchecked = false;
    /// We have handed over. Nothing can be registered, as the new master would not learn of it.
    bool is_read_only = false;

    const Fabric& fabric() const { return snapshot->fabric(); }
    const EndPorts& end_ports() const { return snapshot->end_port_table(); }
    Gid gid(Guid guid) const { return {settings->subnet_prefix, guid}; }
    bool is_on_subnet(const Gid& gid) const {
        return gid.prefix == settings->subnet_prefix || gid.prefix == kLinkLocalPrefix;
    }
    /// The newest rate code that the settings allow in a record.
    unsigned newest_rate_code() const {
        constexpr unsigned kLastOriginalCode = 18;
        return std::min(settings->max_rate_enum,
                        settings->use_original_extended_sa_rates_only ? kLastOriginalCode : 63);
    }
};

}  // namespace weft::sa
