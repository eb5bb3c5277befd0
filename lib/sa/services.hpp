#pragma once

#include <map>
#include <set>

#include "base/scheduler.hpp"
#include "mad/registrations.hpp"

namespace weft::sa {

using ServiceRecord = std::array<std::uint8_t, service_record::kSize>;

/// ServiceRecords. A lease runs out in silence, so expiry needs no timer.
class Services {
public:
    static constexpr unsigned kMostPerPort = 256;

    /// Adds or overwrites. `owner` is the port that asks, or 0 if that is not known. Returns false if it has too many.
    bool put(const ServiceRecord& record, Guid owner, Time now, unsigned most = kMostPerPort);
    /// That of the record with the same identity, if there is one.
    std::optional<Guid> owner_of(const ServiceRecord& record, Time now) const;
    /// Returns the record with the same identity, if there was one.
    std::optional<ServiceRecord> remove(const ServiceRecord& record, Time now);
    /// Removes what these ports have registered, and what advertises them. Returns whether there was any.
    bool remove_all_of(const std::set<Guid>& ports);
    /// All, or those with one ServiceID. Each shows what remains of its lease.
    std::vector<ServiceRecord> list(Time now, std::optional<std::uint64_t> id = {}) const;

private:
    using Identity = std::tuple<std::uint64_t, Gid, std::uint16_t>;
    struct Entry {
        ServiceRecord record;
        Guid owner;
        Time expires;

        ServiceRecord shown(Time now) const;
    };

    static Identity identity_of(const ServiceRecord& record);
    void erase(const Identity& identity);

    std::map<Identity, Entry> entries_;
    /// By owner, soonest to expire first.
    std::map<Guid, std::set<std::pair<Time, Identity>>> by_owner_;
};

}  // namespace weft::sa
