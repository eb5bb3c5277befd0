#include "tests/unit/proof/slow_proof.hpp"

#include "tests/unit/routing/checker.hpp"

namespace weft::routing {
namespace {

bool runs_jobs(const weft_endpoint& endpoint) { return endpoint.kind == WEFT_HOST || endpoint.kind == WEFT_ROUTER; }

void send(const Tables& tables, std::uint16_t dropped_sls, const weft_endpoint& from, const weft_endpoint& to,
          unsigned sl, const std::optional<Path>& path, SlowProof& proof) {
    const auto class_of = [&](std::uint32_t link) { return tables.class_count ? tables.port_classes[link] : 0U; };
    const auto vl_for = [&](unsigned in, unsigned out) {
        unsigned vl = dropped_sls >> sl & 1 ? 15 : 0;
        if (tables.class_count > 0) vl = tables.vl_maps[in * tables.class_count + out].vl[sl];
        proof.all_arrive &= vl != 15;
        return vl;
    };
    proof.sls |= 1 << sl;
    proof.all_arrive &= path.has_value();
    if (from.port != 0) vl_for(0, 0);
    const bool job = runs_jobs(from) && runs_jobs(to);
    unsigned in_class = 0;
    std::optional<SlowLane> last;
    for (const std::uint32_t link : path.value_or(Path{})) {
        const SlowLane lane{link, vl_for(in_class, class_of(link)) % tables.network->links[link].vls};
        proof.vls |= 1 << lane.second;
        if (last) proof.with_management.emplace(*last, lane);
        if (last && job) proof.between_hosts.emplace(*last, lane);
        last = lane;
        in_class = class_of(tables.network->links[link].reverse);
    }
    if (to.port != 0) vl_for(in_class, 0);
}

Path along_tree(const Tables& tables, std::uint32_t from, std::uint32_t to) {
    const auto& links = tables.network->links;
    const auto to_root = [&](std::uint32_t at) {
        Path path;
        for (; tables.multicast_parent[at] != WEFT_NONE; at = links[path.back()].to)
            path.push_back(tables.multicast_parent[at]);
        return path;
    };
    Path up = to_root(from), down = to_root(to);
    for (; !up.empty() && !down.empty() && up.back() == down.back(); down.pop_back()) up.pop_back();
    for (; !down.empty(); down.pop_back()) up.push_back(links[down.back()].reverse);
    return up;
}

}  // namespace

void multicast_slowly(const Tables& tables, unsigned wanted_sl, SlowProof& proof) {
    for (const weft_endpoint& from : tables.network->endpoints)
        for (const weft_endpoint& to : tables.network->endpoints)
            if (runs_jobs(from) && runs_jobs(to))
                send(tables, 0, from, to, tables.multicast_sl(wanted_sl),
                     along_tree(tables, from.attached_to, to.attached_to), proof);
}

SlowProof prove_all_grants_slowly(const Tables& tables) {
    SlowProof all;
    for (unsigned wanted = 0; wanted < WEFT_SLS; ++wanted) {
        if (tables.level(wanted) != wanted) continue;
        SlowProof level = prove_slowly(tables, 0, wanted);
        multicast_slowly(tables, wanted, level);
        all.all_arrive &= level.all_arrive;
        all.between_hosts.merge(level.between_hosts);
    }
    return all;
}

SlowProof prove_slowly(const Tables& tables, std::uint16_t dropped_sls, unsigned wanted_sl) {
    SlowProof proof;
    proof.loads.resize(tables.network->links.size());
    for (const weft_endpoint& from : tables.network->endpoints)
        for (const weft_endpoint& to : tables.network->endpoints)
            for (unsigned offset = 0; offset < to.lid_count; ++offset) {
                const std::optional<Path> path = trace(tables, from.attached_to, to, offset);
                send(tables, dropped_sls, from, to, tables.path_sl(from.attached_to, to.lid + offset, wanted_sl), path,
                     proof);
                for (const std::uint32_t link : path.value_or(Path{}))
                    proof.loads[link] += runs_jobs(from) && runs_jobs(to) && offset == 0;
            }
    return proof;
}

bool has_cycle(SlowEdges edges) {
    for (bool shrunk = true; shrunk;) {
        std::set<SlowLane> waiting;
        for (const auto& edge : edges) waiting.insert(edge.first);
        shrunk = std::erase_if(edges, [&](const auto& edge) { return !waiting.contains(edge.second); }) > 0;
    }
    return !edges.empty();
}

}  // namespace weft::routing
