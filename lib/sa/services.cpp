#include "sa/services.hpp"

#include "sa/partitioning.hpp"

namespace weft::sa {

ServiceRecord Services::Entry::shown(Time now) const {
    ServiceRecord result = record;
    if (expires != Time::max())
        service_record::kLease.write(result, std::chrono::ceil<std::chrono::seconds>(expires - now).count());
    return result;
}

Services::Identity Services::identity_of(const ServiceRecord& record) {
    return {service_record::kId.read(record), service_record::kGid.read(record),
            partition_of(service_record::kPKey.read(record))};
}

bool Services::put(const ServiceRecord& record, Guid owner, Time now, unsigned most) {
    const Identity identity = identity_of(record);
    const auto& owned = by_owner_[owner];
    while (!owned.empty() && owned.begin()->first <= now) erase(Identity(owned.begin()->second));
    const bool is_renewal = entries_.contains(identity) && entries_.at(identity).owner == owner;
    if (!is_renewal && owner != 0 && owned.size() >= most) return false;
    erase(identity);
    const std::uint32_t lease = service_record::kLease.read(record);
    const Time expires = lease == service_record::kForEver ? Time::max() : now + std::chrono::seconds(lease);
    entries_.emplace(identity, Entry{record, owner, expires});
    by_owner_[owner].emplace(expires, identity);
    return true;
}

std::optional<Guid> Services::owner_of(const ServiceRecord& record, Time now) const {
    const auto found = entries_.find(identity_of(record));
    if (found == entries_.end() || found->second.expires <= now) return std::nullopt;
    return found->second.owner;
}

std::optional<ServiceRecord> Services::remove(const ServiceRecord& record, Time now) {
    const auto found = entries_.find(identity_of(record));
    if (found == entries_.end() || found->second.expires <= now) return std::nullopt;
    const ServiceRecord removed = found->second.shown(now);
    erase(identity_of(record));
    return removed;
}

bool Services::remove_all_of(const std::set<Guid>& ports) {
    if (ports.empty()) return false;
    std::vector<Identity> found;
    for (const auto& [identity, entry] : entries_)
        if (ports.contains(entry.owner) || ports.contains(std::get<Gid>(identity).guid)) found.push_back(identity);
    for (const Identity& identity : found) erase(identity);
    return !found.empty();
}

void Services::erase(const Identity& identity) {
    if (const auto entry = entries_.extract(identity))
        by_owner_[entry.mapped().owner].erase({entry.mapped().expires, identity});
}

std::vector<ServiceRecord> Services::list(Time now, std::optional<std::uint64_t> id) const {
    std::vector<ServiceRecord> result;
    for (auto at = entries_.lower_bound({id.value_or(0), {}, 0}); at != entries_.end(); ++at) {
        if (id && std::get<0>(at->first) != *id) break;
        if (at->second.expires > now) result.push_back(at->second.shown(now));
    }
    return result;
}

}  // namespace weft::sa
