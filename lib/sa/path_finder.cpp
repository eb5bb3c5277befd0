#include "sa/path_finder.hpp"

#include "plan/qos_plan.hpp"
#include "policy/partitions.hpp"

namespace weft::sa {

std::uint16_t PathFinder::validate() const {
    using namespace path_record;
    if (query_.has(kServiceIdHigh) != query_.has(kServiceIdLow)) return status::kMissingComponents;
    const unsigned mtu = query_[kSelectedMtu.value];
    if (query_.selector(kSelectedMtu) != Selector::best && (mtu < 1 || mtu > 5)) return status::kInvalidRequest;
    if (query_.selector(kSelectedRate) != Selector::best && rate_code_mbps(query_[kSelectedRate.value]) == 0)
        return status::kInvalidRequest;
    return status::kOk;
}

void PathFinder::add_paths(const PathEnd& source, const PathEnd& destination, std::size_t most, Answer& answer) const {
    const std::optional<PathPolicy> path_policy = policy_for(*source.port, *destination.port);
    if (!path_policy) return;
    const unsigned sources = source.lid ? 1 : source.port->lids.count;
    const unsigned destinations = destination.lid ? 1 : destination.port->lids.count;
    PathEnd from = source;
    PathEnd to = destination;
    for (const bool preferred : {true, false}) {
        for (unsigned i = 0; i < sources * destinations && most > 0; ++i) {
            if ((i / destinations == i % destinations) != preferred) continue;
            if (!source.lid) from.lid = source.port->lids.first + i / destinations;
            if (!destination.lid) to.lid = destination.port->lids.first + i % destinations;
            std::optional<PathRecord> record = make_record(from, to, *path_policy);
            if (!record) continue;
            path_record::kPreference.write(*record, preferred ? 0 : 2);
            answer.add(*record);
            --most;
        }
    }
}

std::optional<PathFinder::PathPolicy> PathFinder::policy_for(const EndPort& source, const EndPort& destination) const {
    using namespace path_record;
    PathPolicy path_policy;
    if (const auto& qos = query_.settings().qos_policy) {
        policy::PathQuestion question{&source, &destination};
        if (query_.has(kServiceIdHigh)) question.service_id = query_[BitField{0, 64}];
        if (query_.has(kQosClass)) question.qos_class = query_[kQosClass];
        if (query_.has(kPKey)) question.pkey = query_[kPKey];
        path_policy.level = &qos->match(fabric_, question);
    }
    const auto is_usable = [&](std::uint16_t pkey) {
        const auto covers = [&](const auto& range) {
            return partition_of(pkey) >= range.first && partition_of(pkey) <= range.second;
        };
        // A path between two others would tell a tenant of their partitions.
        if (query_.requester.virtual_port && !query_.sees_partition(pkey)) return false;
        return can_talk_in(source, destination, pkey) && (!path_policy.level || path_policy.level->pkeys.empty() ||
                                                          std::ranges::any_of(path_policy.level->pkeys, covers));
    };
    if (query_.has(kPKey)) {
        path_policy.pkey = is_usable(query_[kPKey]) ? query_[kPKey] : 0;
    } else {
        const auto keys = keys_in(source.pkeys);
        // A port may check even the packets that it sends to itself, and then drops those with a limited key.
        auto found = std::ranges::find_if(keys, [&](std::uint16_t pkey) {
            return is_usable(pkey) && (&source != &destination || (pkey & kFullMember) != 0);
        });
        if (found == keys.end()) found = std::ranges::find_if(keys, is_usable);
        path_policy.pkey = found == keys.end() ? 0 : own_key(source.pkeys, *found);
    }
    if (path_policy.pkey == 0) return std::nullopt;
    const policy::Partition* partition = query_.settings().partitions->find(path_policy.pkey);
    if (partition) path_policy.sl = partition->sl;
    if (path_policy.level && path_policy.level->sl) path_policy.sl = *path_policy.level->sl;
    return path_policy;
}

std::optional<PathRecord> PathFinder::make_record(const PathEnd& source, const PathEnd& destination,
                                                  const PathPolicy& path_policy) const {
    using namespace path_record;
    const EndPorts& ports = query_.end_ports();
    if (!ports.is_at(*source.port, source.lid) || !ports.is_at(*destination.port, destination.lid)) return {};
    std::optional<Path> path = snapshot_.path(source.port->physical, destination.lid);
    if (!path) return {};
    // Replies travel with the same SL, MTU and rate, but perhaps over other links.
    const std::optional<Path> back = snapshot_.path(destination.port->physical, source.lid);
    const bool reversible = back && back->sl == path->sl;
    if (!reversible && query_.has(kReversible) && query_[kReversible]) return {};
    unsigned mtu = reversible ? std::min(path->mtu, back->mtu) : path->mtu;
    unsigned mbps = reversible ? std::min(path->mbps, back->mbps) : path->mbps;
    unsigned lifetime = source.port == destination.port ? 0 : query_.settings().subnet_timeout;
    if (const policy::QosLevel* level = path_policy.level) {
        if (level->mtu_limit) mtu = std::min<unsigned>(mtu, *level->mtu_limit);
        if (level->rate_limit) mbps = std::min(mbps, rate_code_mbps(*level->rate_limit));
        if (level->packet_life && source.port != destination.port) lifetime = *level->packet_life;
    }
    // These adapters are faster with small packets, which they get unless the client insists.
    constexpr unsigned kTavorMtu = 3;
    if (query_.settings().enable_quirks && (is_tavor(source.port->physical) || is_tavor(destination.port->physical)) &&
        select(query_.selector(kSelectedMtu), kTavorMtu, query_[kSelectedMtu.value]))
        mtu = std::min(mtu, kTavorMtu);

    PathRecord record{};
    const unsigned newest_code =
        std::min(query_.newest_rate_code(*source.port), query_.newest_rate_code(*destination.port));
    if (!choose_sl(record, *path, path_policy) || !choose_rate(record, mbps, newest_code) ||
        !choose(record, kSelectedMtu, mtu, 1) || !choose(record, kSelectedLifetime, lifetime, 0))
        return {};
    kSourceGid.write(record, source.gid);
    kSourceLid.write(record, source.lid);
    kDestinationGid.write(record, destination.gid);
    kDestinationLid.write(record, destination.lid);
    // Linux uses a GRH only on a path with a HopLimit.
    if (source.port->virtual_port || destination.port->virtual_port)
        kHopLimit.write(record, query_.settings().virt_default_hop_limit);
    if (!query_.view.is_on_subnet(destination.gid)) kHopLimit.write(record, 255);
    kReversible.write(record, reversible);
    kPKey.write(record, path_policy.pkey);
    // The kernel's connection manager goes on to use these from the reply.
    for (const Component& echoed : {kServiceIdHigh, kServiceIdLow})
        if (query_.has(echoed)) echoed.write(record, query_[echoed]);
    return record;
}

/// Only SLs that the proof has covered are given out.
bool PathFinder::choose_sl(PathRecord& record, const Path& path, const PathPolicy& path_policy) const {
    const routing::Tables& tables = *snapshot_.tables();
    const unsigned offered = path.sl | tables.level(path_policy.sl);
    const unsigned sl = query_.has(path_record::kSl) ? query_[path_record::kSl] : offered;
    const bool is_prescribed = path_policy.level && path_policy.level->sl;
    if (sl != offered && (is_prescribed || sl != (path.sl | tables.level(sl)))) return false;
    path_record::kSl.write(record, sl);
    return tables.class_count > 0 || (deliverable_sls(query_.settings()) >> sl & 1) != 0;
}

bool PathFinder::choose_rate(PathRecord& record, unsigned mbps, unsigned newest_code) const {
    const Selector selector = query_.selector(path_record::kSelectedRate);
    const unsigned offered = rate_code_mbps(rate_code(mbps, newest_code));
    const unsigned asked = rate_code_mbps(query_[path_record::kSelectedRate.value]);
    const auto chosen = select(selector, offered, asked);
    if (!chosen || rate_code(*chosen) == 0 || (selector == Selector::exactly && offered != asked)) return false;
    path_record::kSelectedRate.write_exactly(record, rate_code(*chosen, newest_code));
    return true;
}

bool PathFinder::choose(PathRecord& record, const Selected& field, unsigned offered, unsigned least) const {
    const auto chosen = select(query_.selector(field), offered, query_[field.value]);
    if (!chosen || *chosen < least) return false;
    field.write_exactly(record, *chosen);
    return true;
}

bool PathFinder::is_tavor(PortRef port) const {
    constexpr unsigned kTavor = 23108;
    return fabric_[port.node].type == NodeType::adapter && fabric_[port.node].info[IB_NODE_DEVID_F] == kTavor;
}

}  // namespace weft::sa
