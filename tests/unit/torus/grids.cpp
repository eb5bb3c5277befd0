#include "tests/unit/torus/grids.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace weft::routing {
namespace {

std::uint32_t find_switch(const Network& network, const std::string& name) {
    return std::ranges::find(network.switches, name, &weft_switch::name) - network.switches.begin();
}

std::uint16_t lid_of(const Network& network, std::uint32_t id) {
    return network.endpoints[network.switches[id].first_endpoint].lid;
}

/// The links to the switch that hands the packet to a port without a link, or too many.
std::vector<std::uint32_t> walk(const Tables& tables, std::uint32_t at, unsigned lid) {
    const Network& network = *tables.network;
    std::vector<std::uint32_t> path;
    while (path.size() <= network.switches.size()) {
        const auto first = network.links.begin() + network.switches[at].first_link;
        const auto last = first + network.switches[at].link_count;
        const auto link = std::ranges::find(first, last, (*tables.lfts[at])[lid], &weft_link::port);
        if (link == last) break;
        path.push_back(link - network.links.begin());
        at = link->to;
    }
    return path;
}

class Credits {
public:
    explicit Credits(const Tables& tables) : tables_(tables), links_(tables.network->links) {}

    void add_path(const std::vector<std::uint32_t>& path, unsigned sl) {
        for (std::size_t hop = 1; hop < path.size(); ++hop)
            waits_[channel(hop > 1 ? path[hop - 2] : WEFT_NONE, path[hop - 1], sl)].insert(
                channel(path[hop - 1], path[hop], sl));
    }

    void add_broadcast(unsigned sl) {
        std::multimap<std::uint32_t, std::uint32_t> branches;
        for (const std::uint32_t link : tables_.multicast_parent) {
            if (link == WEFT_NONE) continue;
            branches.emplace(links_[link].from, link);
            branches.emplace(links_[link].to, links_[link].reverse);
        }
        const auto after = [&](std::uint32_t link) {
            std::vector<std::uint32_t> found;
            for (auto [next, end] = branches.equal_range(links_[link].to); next != end; ++next)
                if (next->second != links_[link].reverse) found.push_back(next->second);
            return found;
        };
        for (const auto& branch : branches) {
            for (const std::uint32_t second : after(branch.second)) {
                add_path({branch.second, second}, sl);
                for (const std::uint32_t third : after(second)) add_path({branch.second, second, third}, sl);
            }
        }
    }

    /// Strikes out the channels that wait for none, until only loops are left.
    bool has_loop() {
        for (std::size_t before = 0; before != waits_.size();) {
            before = waits_.size();
            for (auto entry = waits_.begin(); entry != waits_.end();) {
                const bool waits = std::ranges::any_of(entry->second, [&](unsigned on) { return waits_.contains(on); });
                entry = waits ? std::next(entry) : waits_.erase(entry);
            }
        }
        return !waits_.empty();
    }

private:
    unsigned channel(std::uint32_t in, std::uint32_t out, unsigned sl) const {
        if (tables_.class_count == 0) return out * 16;
        const unsigned in_class = in == WEFT_NONE ? 0 : tables_.port_classes[links_[in].reverse];
        const weft_vl_map& map = tables_.vl_maps[in_class * tables_.class_count + tables_.port_classes[out]];
        return out * 16 + wrap_vl(map.vl[sl], links_[out].vls);
    }

    const Tables& tables_;
    const std::vector<weft_link>& links_;
    std::map<unsigned, std::set<unsigned>> waits_;
};

}  // namespace

TestGrid::TestGrid(const std::vector<unsigned>& radices, bool wraps, unsigned trunk)
    : guids(std::accumulate(radices.begin(), radices.end(), 1U, std::multiplies())) {
    std::iota(guids.begin(), guids.end(), 0x100);
    unsigned stride = guids.size();
    for (const unsigned radix : radices) {
        stride /= radix;
        for (unsigned id = 0; id < guids.size(); ++id) {
            if (id / stride % radix + 1 < radix)
                cables.insert(cables.end(), trunk, {id, id + stride});
            else if (wraps && radix > 2)
                cables.insert(cables.end(), trunk, {id, id - (radix - 1) * stride});
        }
    }
}

void TestGrid::cut(unsigned one, unsigned other) {
    std::erase(cables, Cable(one, other));
    std::erase(cables, Cable(other, one));
}

void TestGrid::shuffle(std::mt19937& random) {
    std::ranges::shuffle(guids, random);
    std::ranges::shuffle(cables, random);
}

std::shared_ptr<const Network> TestGrid::build() const {
    std::map<std::uint64_t, unsigned> by_guid;
    for (unsigned number = 0; number < guids.size(); ++number)
        if (!dead.contains(number)) by_guid[guids[number]] = number;
    auto network = std::make_shared<Network>();
    const std::uint16_t lids = 1U << lmc;
    network->lid_limit = (guids.size() * (hosts + 1) + 1) * lids;
    std::vector<std::uint32_t> first_end(cables.size(), WEFT_NONE);
    for (const auto& [guid, number] : by_guid) {
        const std::uint32_t id = network->switches.size();
        const char* name = network->names.emplace_back(std::to_string(number)).c_str();
        weft_switch node{guid, name, std::uint32_t(network->links.size()), 0, id * (hosts + 1), hosts + 1, hosts};
        for (unsigned port = 0; port <= hosts; ++port) {
            const std::uint16_t lid = (number * (hosts + 1) + port + 1) * lids;
            network->endpoints.push_back({lid, lid, name, id, 100'000, lid, port == 0 ? std::uint16_t{1} : lids,
                                          std::uint8_t(port), std::uint8_t(port == 0 ? WEFT_SWITCH : WEFT_HOST)});
        }
        for (std::size_t cable = 0; cable < cables.size(); ++cable) {
            const auto [one, other] = cables[cable];
            if ((one != number && other != number) || dead.contains(one) || dead.contains(other)) continue;
            const std::uint32_t link = node.first_link + node.link_count++;
            network->links.push_back({id, 0, 0, 100'000, std::uint8_t(++node.port_count), 0, std::uint8_t(vls)});
            if (first_end[cable] == WEFT_NONE) first_end[cable] = link;
            for (const auto& [near, far] : {std::pair(link, first_end[cable]), std::pair(first_end[cable], link)}) {
                network->links[near].to = network->links[far].from;
                network->links[near].peer_port = network->links[far].port;
                network->links[near].reverse = far;
            }
        }
        network->switches.push_back(node);
    }
    return network;
}

std::string find_fault(const Tables& tables, const std::vector<unsigned>& levels) {
    const Network& network = *tables.network;
    if (std::ranges::count(tables.multicast_parent, WEFT_NONE) != 1) return "the multicast tree does not span";
    Credits credits(tables);
    for (std::uint32_t from = 0; from < network.switches.size(); ++from) {
        for (const weft_endpoint& to : network.endpoints) {
            for (unsigned lid = to.lid; lid < to.lid + to.lid_count; ++lid) {
                const auto path = walk(tables, from, lid);
                const std::uint32_t last = path.empty() ? from : network.links[path.back()].to;
                if (last != to.attached_to || (*tables.lfts[last])[lid] != to.port) return "a LID is not reached";
                const unsigned sl = tables.path_sl(from, lid);
                if (sl != tables.path_sl(last, lid_of(network, from))) return "an SL is not symmetric";
                for (const unsigned level : levels) credits.add_path(path, sl | level);
            }
        }
    }
    for (const unsigned level : levels) credits.add_broadcast(level);
    return credits.has_loop() ? "credit loop" : "";
}

unsigned changed_sls(const Tables& before, const Tables& after) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> common;
    for (std::uint32_t id = 0; id < after.network->switches.size(); ++id) {
        const std::uint32_t old = find_switch(*before.network, after.network->switches[id].name);
        if (old < before.network->switches.size()) common.emplace_back(old, id);
    }
    unsigned changed = 0;
    for (const auto& [old, id] : common) {
        for (const auto& to : common) {
            const std::uint16_t lid = lid_of(*after.network, to.second);
            changed += before.path_sl(old, lid) != after.path_sl(id, lid);
        }
    }
    return changed;
}

std::string path_between(const Tables& tables, unsigned from, unsigned to) {
    const Network& network = *tables.network;
    std::string text = std::to_string(from);
    const std::uint16_t lid = lid_of(network, find_switch(network, std::to_string(to)));
    for (const std::uint32_t link : walk(tables, find_switch(network, text), lid))
        text.append(" ").append(network.switches[network.links[link].to].name);
    return text;
}

unsigned sl_between(const Tables& tables, unsigned from, unsigned to) {
    const Network& network = *tables.network;
    return tables.path_sl(find_switch(network, std::to_string(from)),
                          lid_of(network, find_switch(network, std::to_string(to))));
}

}  // namespace weft::routing
