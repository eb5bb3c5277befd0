// PathRecord: nothing is stored per pair of ports. Each answer follows the programmed tables.
#include "mad/gid.hpp"
#include "plan/qos_plan.hpp"
#include "sa/query.hpp"

namespace weft::sa {
namespace {

using namespace path_record;

/// One end of the paths that a query asks for.
struct End {
    std::vector<PortRef> ports;
    /// 0: any of a port's LIDs.
    Lid lid = 0;
    std::uint16_t status = status::kOk;
};

End resolve(const Query& query, const Component& prefix, const Component& guid, const Component& lid) {
    const Snapshot& snapshot = query.snapshot;
    if (!query.has(guid) && !query.has(lid)) return {snapshot.end_ports()};
    const bool is_ours = query[prefix] == query.settings.subnet_prefix || query[prefix] == kLinkLocalPrefix;
    const PortRef by_gid = query.has(guid) && is_ours ? snapshot.by_guid(query[guid]) : PortRef{};
    const PortRef by_lid = query.has(lid) ? snapshot.by_lid(query[lid]) : PortRef{};
    if ((query.has(guid) && !by_gid) || (query.has(lid) && !by_lid)) return {};
    if (by_gid && by_lid && by_gid != by_lid) return {{}, 0, status::kInvalidRequest};
    return {{by_lid ? by_lid : by_gid}, static_cast<Lid>(by_lid ? query[lid] : 0)};
}

std::uint16_t validate(const Query& query) {
    if (query.has(kServiceIdHigh) != query.has(kServiceIdLow)) return status::kMissingComponents;
    const auto constrains = [&](const Component& selector, const Component& value) {
        return query.has(selector) && query.has(value) && static_cast<Selector>(query[selector]) != Selector::best;
    };
    if (constrains(kMtuSelector, kMtu) && (query[kMtu] < 1 || query[kMtu] > 5)) return status::kInvalidRequest;
    if (constrains(kRateSelector, kRate) && rate_code_mbps(query[kRate]) == 0) return status::kInvalidRequest;
    return status::kOk;
}

/// A path can always be used below what it offers, never above.
std::optional<unsigned> select(Selector selector, unsigned offered, unsigned asked) {
    switch (selector) {
        case Selector::greater: return offered > asked ? std::optional(offered) : std::nullopt;
        case Selector::less: return asked > 0 ? std::optional(std::min(offered, asked - 1)) : std::nullopt;
        case Selector::exactly: return offered >= asked ? std::optional(asked) : std::nullopt;
        default: return offered;
    }
}

class PathFinder {
public:
    PathFinder(const Query& query, Answer& answer)
        : query_(query), snapshot_(query.snapshot), fabric_(query.snapshot.fabric()), answer_(answer) {}

    /// Pairs of LIDs with equal offsets come first: they are the ones that the engine spread apart.
    void add_paths(PortRef source, Lid source_lid, PortRef destination, Lid destination_lid) {
        std::size_t wanted = query_.has(kPathCount) && query_[kPathCount] ? query_[kPathCount] : SIZE_MAX;
        if (!query_.wants_table) wanted = 1;
        const unsigned sources = source_lid ? 1 : fabric_[source].lid_count();
        const unsigned destinations = destination_lid ? 1 : fabric_[destination].lid_count();
        const unsigned first_source = source_lid ? source_lid : fabric_[source].lid();
        const unsigned first_destination = destination_lid ? destination_lid : fabric_[destination].lid();
        for (const bool preferred : {true, false}) {
            for (unsigned i = 0; i < sources * destinations && wanted > 0; ++i) {
                if ((i / destinations == i % destinations) == preferred)
                    wanted -= add_path(source, first_source + i / destinations, destination,
                                       first_destination + i % destinations, preferred);
            }
        }
    }

private:
    using Record = std::array<std::uint8_t, kSize>;

    bool add_path(PortRef source, Lid source_lid, PortRef destination, Lid destination_lid, bool preferred) {
        if (snapshot_.by_lid(source_lid) != source || snapshot_.by_lid(destination_lid) != destination) return false;
        std::optional<Path> path = snapshot_.path(source, destination_lid);
        if (!path) return false;
        // Replies travel with the same SL, MTU and rate, but perhaps over other links.
        const std::optional<Path> back = snapshot_.path(destination, source_lid);
        const bool reversible = back && back->sl == path->sl;
        if (!reversible && query_.has(kReversible) && query_[kReversible]) return false;
        if (reversible) {
            path->mtu = std::min(path->mtu, back->mtu);
            path->mbps = std::min(path->mbps, back->mbps);
        }
        Record record{};
        const unsigned newest_code = std::min(newest_code_of(source), newest_code_of(destination));
        if (!choose_sl(record, *path) || !choose_rate(record, *path, newest_code) ||
            !choose(record, kMtuSelector, kMtu, path->mtu, 1) ||
            !choose(record, kLifetimeSelector, kLifetime, source == destination ? 0 : query_.settings.subnet_timeout,
                    0))
            return false;
        kSourcePrefix.write(record, query_.settings.subnet_prefix);
        kSourceGuid.write(record, fabric_[source].guid);
        kSourceLid.write(record, source_lid);
        kDestinationPrefix.write(record, query_.settings.subnet_prefix);
        kDestinationGuid.write(record, fabric_[destination].guid);
        kDestinationLid.write(record, destination_lid);
        kReversible.write(record, reversible);
        kPKey.write(record, query_.has(kPKey) ? query_[kPKey] : kDefaultPKey);
        kPreference.write(record, preferred ? 0 : 2);
        // The kernel's connection manager goes on to use these from the reply.
        for (const Component& echoed : {kServiceIdHigh, kServiceIdLow})
            if (query_.has(echoed)) echoed.write(record, query_[echoed]);
        answer_.add(record);
        return true;
    }

    unsigned newest_code_of(PortRef port) const {
        return newest_rate_code(fabric_.can(port, capability::kMask2) ? fabric_[port].info[IB_PORT_CAPMASK2_F] : 0);
    }

    Selector selector_of(const Component& selector, const Component& value) const {
        return query_.has(selector) && query_.has(value) ? static_cast<Selector>(query_[selector]) : Selector::best;
    }

    bool choose(Record& record, const Component& selector, const Component& value, unsigned offered,
                unsigned least) const {
        const auto chosen = select(selector_of(selector, value), offered, query_[value]);
        if (!chosen || *chosen < least) return false;
        selector.write(record, static_cast<unsigned>(Selector::exactly));
        value.write(record, *chosen);
        return true;
    }

    bool choose_rate(Record& record, const Path& path, unsigned newest_code) const {
        const Selector selector = selector_of(kRateSelector, kRate);
        const unsigned offered = rate_code_mbps(rate_code(path.mbps, newest_code));
        const unsigned asked = rate_code_mbps(query_[kRate]);
        const auto chosen = select(selector, offered, asked);
        if (!chosen || rate_code(*chosen) == 0 || (selector == Selector::exactly && offered != asked)) return false;
        kRateSelector.write(record, static_cast<unsigned>(Selector::exactly));
        kRate.write(record, rate_code(*chosen, newest_code));
        return true;
    }

    /// Where the engine assigns SLs or VLs, only its own SL is known to be free of deadlock.
    bool choose_sl(Record& record, const Path& path) const {
        const unsigned sl = query_.has(kSl) ? query_[kSl] : path.sl;
        const auto& tables = snapshot_.tables();
        const bool engine_decides = tables && (tables->class_count > 0 || !tables->path_sls.empty());
        kSl.write(record, sl);
        return engine_decides ? sl == path.sl : (deliverable_sls(query_.settings) >> sl & 1) != 0;
    }

    const Query& query_;
    const Snapshot& snapshot_;
    const Fabric& fabric_;
    Answer& answer_;
};

}  // namespace

Answer path_records(const Query& query) {
    const End source = resolve(query, kSourcePrefix, kSourceGuid, kSourceLid);
    const End destination = resolve(query, kDestinationPrefix, kDestinationGuid, kDestinationLid);
    for (const std::uint16_t problem : {validate(query), source.status, destination.status})
        if (problem != status::kOk) return Answer(kSize).refuse(problem);
    Answer answer(kSize);
    if (query.has(kPKey) && (query[kPKey] | kFullMember) != kDefaultPKey) return answer;

    std::size_t per_pair = std::size_t{1} << (query.settings.lmc * (!source.lid + !destination.lid));
    if (query.has(kPathCount) && query[kPathCount]) per_pair = std::min<std::size_t>(per_pair, query[kPathCount]);
    const bool fits = source.ports.size() * destination.ports.size() * per_pair <= answer.capacity();
    if (query.wants_table && !fits) return std::move(answer).refuse(status::kNoResources);

    // A Get that every pair fails must not walk the whole subnet squared either.
    std::size_t budget = answer.capacity();
    PathFinder finder(query, answer);
    for (const PortRef from : source.ports) {
        for (const PortRef to : destination.ports) {
            if (budget < per_pair) return std::move(answer).refuse(status::kNoResources);
            budget -= per_pair;
            finder.add_paths(from, source.lid, to, destination.lid);
            if (!query.wants_table && answer.count() > 0) return answer;
        }
    }
    return answer;
}

}  // namespace weft::sa
