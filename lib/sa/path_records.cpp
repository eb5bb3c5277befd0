// PathRecord and MultiPathRecord: which pairs of ports a query means.
#include "sa/handlers.hpp"
#include "sa/path_finder.hpp"

namespace weft::sa {
namespace {

struct Ends {
    std::vector<PathEnd> all;
    std::uint16_t status = status::kOk;
};

const EndPort* router_towards(const Query& query, const Gid& destination) {
    const auto& routes = query.settings().prefix_routes;
    const auto route = std::ranges::find_if(routes, [&](const policy::PrefixRoute& r) {
        return r.prefix.value_or(destination.prefix) == destination.prefix;
    });
    if (route == routes.end()) return nullptr;
    const auto is_router = [&](const EndPort& port) {
        return query.fabric()[port.physical.node].type == NodeType::router;
    };
    if (route->router) {
        const EndPort* named = query.end_ports().by_guid(*route->router);
        return named && is_router(*named) ? named : nullptr;
    }
    const std::span<const EndPort> ports = query.end_ports().physical();
    const auto first = std::ranges::find_if(ports, is_router);
    return first == ports.end() ? nullptr : &*first;
}

Ends resolve_ends(const Query& query, const GidComponent& gid, const Component& lid, bool may_be_foreign) {
    const Lid named_lid = query.has(lid) ? query[lid] : 0;
    Ends ends;
    if (!query.has(gid)) {
        // By a LID that it borrows, a virtual port means itself.
        const EndPort& own = query.requester;
        if (own.virtual_port && named_lid == own.lids.first) return {{{&own, named_lid, query.view.gid(own.guid)}}};
        for (const EndPort* port : query.visible_ports(lid, Among::all))
            ends.all.push_back({port, named_lid, query.view.gid(port->guid)});
        return ends;
    }
    const bool is_foreign = may_be_foreign && !query.view.is_on_subnet(query[gid]);
    const EndPort* port = is_foreign ? router_towards(query, query[gid]) : query.port_with(query[gid]);
    if (!port || (query.has(lid) && !query.snapshot().by_lid(named_lid)) || !query.sees(*port)) return {};
    if (query.has(lid) && !query.end_ports().is_at(*port, named_lid)) return {{}, status::kInvalidRequest};
    return {{{port, named_lid, is_foreign ? query[gid] : query.view.gid(query[gid].guid)}}};
}

/// The constraints of a MultiPathRecord, in the layout of a PathRecord. `record` receives their bytes.
Query as_path_query(const Query& query, std::span<std::uint8_t> record) {
    namespace multi = multipath_record;
    namespace path = path_record;
    Query result = query;
    result.record = record;
    result.mask = 0;
    const auto carry = [&](const Component& from, const Component& to) {
        to.write(record, query[from]);
        if (query.has(from)) result.mask |= to.mask();
    };
    for (const auto& [from, to] : {std::pair{multi::kReversible, path::kReversible},
                                   {multi::kPKey, path::kPKey},
                                   {multi::kQosClass, path::kQosClass},
                                   {multi::kSl, path::kSl}})
        carry(from, to);
    for (const auto& [from, to] : {std::pair{multi::kMtu, path::kSelectedMtu},
                                   {multi::kRate, path::kSelectedRate},
                                   {multi::kLifetime, path::kSelectedLifetime}}) {
        carry(from.selector, to.selector);
        carry(from.value, to.value);
    }
    BitField{0, 64}.write(record,
                          query[multi::kServiceIdHigh] << multi::kServiceIdLow.width | query[multi::kServiceIdLow]);
    if (query.has(multi::kServiceIdHigh)) result.mask |= path::kServiceIdHigh.mask();
    if (query.has(multi::kServiceIdLow)) result.mask |= path::kServiceIdLow.mask();
    return result;
}

}  // namespace

Answer path_records(const Query& query) {
    using namespace path_record;
    const PathFinder finder(query);
    const Ends sources = resolve_ends(query, kSourceGid, kSourceLid, false);
    const Ends destinations = resolve_ends(query, kDestinationGid, kDestinationLid, true);
    for (const std::uint16_t problem : {finder.validate(), sources.status, destinations.status})
        if (problem != status::kOk) return Answer::refusal(problem);

    Answer answer(kSize);
    std::size_t per_pair = std::size_t{1}
                           << (query.settings().lmc * (!query.has(kSourceLid) + !query.has(kDestinationLid)));
    const std::size_t most_asked = query.has(kPathCount) && query[kPathCount] ? query[kPathCount] : SIZE_MAX;
    per_pair = std::min(per_pair, most_asked);
    const bool fits = sources.all.size() * destinations.all.size() * per_pair <= answer.capacity();
    if (query.wants_table && !fits) return Answer::refusal(status::kNoResources);

    // A Get that every pair fails must not walk the whole subnet squared either.
    std::size_t budget = answer.capacity();
    const std::size_t most = query.wants_table ? most_asked : 1;
    for (const PathEnd& from : sources.all) {
        for (const PathEnd& to : destinations.all) {
            if (budget < per_pair) return Answer::refusal(status::kNoResources);
            budget -= per_pair;
            finder.add_paths(from, to, most, answer);
            if (!query.wants_table && answer.count() > 0) return answer;
        }
    }
    return answer;
}

Answer multicast_path_record(const Query& query, Registry& registry) {
    namespace member = member_record;
    namespace path = path_record;
    Answer answer(path::kSize);
    const Group* group = registry.groups.find(query[path::kDestinationGid]);
    if (!group || !query.sees_partition((*group)[member::kPKey])) return answer;
    if (query.has(path::kSourceGid) || query.has(path::kSourceLid)) {
        // Only a member may send to a group.
        const Ends source = resolve_ends(query, path::kSourceGid, path::kSourceLid, false);
        if (source.status != status::kOk) return Answer::refusal(source.status);
        if (source.all.empty() || !group->members.contains(source.all.front().gid.guid)) return answer;
    }
    PathRecord record{};
    path::kDestinationGid.write(record, group->mgid());
    path::kPathCount.write(record, 1);
    for (const auto& [from, to] : {std::pair{member::kMlid, path::kDestinationLid},
                                   {member::kPKey, path::kPKey},
                                   {member::kSl, path::kSl},
                                   {member::kFlowLabel, path::kFlowLabel},
                                   {member::kHopLimit, path::kHopLimit},
                                   {member::kTrafficClass, path::kTrafficClass}}) {
        to.write(record, (*group)[from]);
        const std::uint64_t ignored = to.bit == path::kPKey.bit ? kFullMember : 0;
        if (query.has(to) && (query[to] | ignored) != ((*group)[from] | ignored)) return answer;
    }
    path::kSelectedMtu.write_exactly(record, (*group)[member::kMtu.value]);
    path::kSelectedRate.write_exactly(record, (*group)[member::kRate.value]);
    path::kSelectedLifetime.write_exactly(record, (*group)[member::kLifetime.value]);
    if (query.has(path::kSourceGid)) path::kSourceGid.write(record, query[path::kSourceGid]);
    if (query.has(path::kSourceLid)) path::kSourceLid.write(record, query[path::kSourceLid]);
    answer.add(record);
    return answer;
}

Answer multipath_records(const Query& query) {
    using namespace multipath_record;
    constexpr std::size_t kMostPaths = 127;
    if (!query.has(kSourceCount) || !query.has(kDestinationCount)) return Answer::refusal(status::kMissingComponents);
    const unsigned sources = query[kSourceCount];
    const unsigned destinations = query[kDestinationCount];
    if (sources == 0 || destinations == 0 || sources + destinations > kMostGids)
        return Answer::refusal(status::kInvalidRequest);
    std::vector<PathEnd> ends;
    for (unsigned i = 0; i < sources + destinations; ++i) {
        ends.push_back({query.port_with(query[gid(i)]), 0, query.view.gid(query[gid(i)].guid)});
        if (!ends.back().port) return Answer::refusal(status::kInvalidGid);
    }
    PathRecord constraints{};
    const Query path_query = as_path_query(query, constraints);
    const PathFinder finder(path_query);
    if (finder.validate() != status::kOk) return Answer::refusal(finder.validate());

    const std::size_t most = query.has(kPathCount) && query[kPathCount] ? query[kPathCount] : kMostPaths;
    const std::size_t per_pair = (most + sources * destinations - 1) / (sources * destinations);
    Answer answer(path_record::kSize);
    // Pairs that share no port come first, so that a primary and an alternate path are independent.
    for (unsigned shift = 0; shift < destinations; ++shift) {
        for (unsigned i = 0; i < sources; ++i) {
            const PathEnd& to = ends[sources + (i + shift) % destinations];
            if (query.sees(*ends[i].port) && query.sees(*to.port))
                finder.add_paths(ends[i], to, std::min(per_pair, most - answer.count()), answer);
        }
    }
    return answer;
}

}  // namespace weft::sa
