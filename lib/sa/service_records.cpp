// ServiceRecord.
#include "sa/handlers.hpp"
#include "sa/trust.hpp"

namespace weft::sa {
namespace {

constexpr std::array<std::uint16_t, 37> kServiceRecordWidths{64, 128, 16, 16, 32, 128, 512, 8,  8,  8,  8,  8,  8,
                                                             8,  8,   8,  8,  8,  8,   8,   8,  8,  8,  16, 16, 16,
                                                             16, 16,  16, 16, 16, 32,  32,  32, 32, 64, 64};

ServiceRecord as_shown(const Query& query, ServiceRecord record) {
    if (!query.trusted) service_record::kKey.write(record, {});
    return record;
}

/// A record belongs to the port that registered it, and to the port that it advertises.
bool may_change(const Query& query, const Services& services, const ServiceRecord& record) {
    const std::optional<Guid> owner = services.owner_of(record, query.now);
    if (!owner || query.trusted || *owner == query.requester.guid) return true;
    const Gid gid = service_record::kGid.read(record);
    // While a port is away, anybody can have its GUID as an alias.
    if (*owner != 0 && *owner == gid.guid) return false;
    const EndPort* advertised = query.port_with(gid);
    return advertised ? advertised == &query.requester : *owner == 0;
}

}  // namespace

Answer service_records(const Query& query, Registry& registry) {
    using namespace service_record;
    Answer answer(kSize);
    const auto id = query.has(kId) ? std::optional(query[kId]) : std::nullopt;
    for (const ServiceRecord& record : registry.services.list(query.now, id)) {
        const bool is_in_partition =
            !query.has(kPKey) || partition_of(query[kPKey]) == partition_of(kPKey.read(record));
        if (is_in_partition && query.sees_partition(kPKey.read(record)) &&
            query.matches(record, kServiceRecordWidths, query.mask & ~(kPKey.mask() | kLease.mask())))
            answer.add(as_shown(query, record));
    }
    return answer;
}

Answer set_service(const Query& query, Registry& registry) {
    using namespace service_record;
    ServiceRecord record = first_bytes<kSize>(query.record);
    if (!query.has(kPKey)) kPKey.write(record, kDefaultPKey);
    if (!query.has(kLease)) kLease.write(record, kForEver);
    if (!query.has(kId) || !query.has(kGid) || !query.sees_partition(kPKey.read(record)))
        return Answer::refusal(status::kInvalidRequest);
    if (!may_change(query, registry.services, record)) return Answer::refusal(status::kDenied);
    const unsigned most = registration_limit(query, query.settings().sa_etm_max_num_srvcs, Services::kMostPerPort);
    if (!registry.services.put(record, query.requester.guid, query.now, most))
        return Answer::refusal(status::kNoResources);
    registry.pending.changed = true;
    return Answer::of(as_shown(query, record));
}

Answer delete_service(const Query& query, Registry& registry) {
    using namespace service_record;
    ServiceRecord record = first_bytes<kSize>(query.record);
    if (partition_of(kPKey.read(record)) == 0) kPKey.write(record, kDefaultPKey);
    if (!query.sees_partition(kPKey.read(record))) return Answer::refusal(status::kNoRecords);
    if (!may_change(query, registry.services, record)) return Answer::refusal(status::kDenied);
    const auto removed = registry.services.remove(record, query.now);
    if (!removed) return Answer::refusal(status::kNoRecords);
    registry.pending.changed = true;
    return Answer::of(as_shown(query, *removed));
}

}  // namespace weft::sa
