#include "tests/unit/routing/cabling.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace weft::routing {
namespace {

bool is_connected(const Cabling& cabling) {
    std::vector<bool> reached(cabling.hosts.size());
    reached[0] = true;
    for (bool grew = true; grew;) {
        grew = false;
        for (const auto& cable : cabling.cables)
            if (reached[cable.a] != reached[cable.b]) grew = reached[cable.a] = reached[cable.b] = true;
    }
    return std::count(reached.begin(), reached.end(), false) == 0;
}

void add_links(const Cabling& cabling, Network& network) {
    std::vector<std::vector<weft_link>> links(cabling.hosts.size());
    for (const auto& [a, b, mbps] : cabling.cables) {
        const std::uint8_t a_port = links[a].size() + 1;
        const std::uint8_t b_port = links[b].size() + 1;
        links[a].push_back({a, b, 0, mbps, a_port, b_port, 8});
        links[b].push_back({b, a, 0, mbps, b_port, a_port, 8});
    }
    for (const auto& own : links) {
        weft_switch node{cabling.first_guid + network.switches.size()};
        node.name = network.names.emplace_back(fmt::format("switch{}", network.switches.size())).c_str();
        node.first_link = network.links.size();
        node.port_count = node.link_count = own.size();
        network.switches.push_back(node);
        network.links.insert(network.links.end(), own.begin(), own.end());
    }
    for (weft_link& link : network.links) link.reverse = network.switches[link.to].first_link + link.peer_port - 1;
}

}  // namespace

unsigned Cabling::add_switches(unsigned count, unsigned hosts_each) {
    hosts.insert(hosts.end(), count, hosts_each);
    return hosts.size() - count;
}

void Cabling::cut(unsigned count, std::mt19937& random) {
    for (; count > 0 && !cables.empty(); --count) {
        Cabling damaged = *this;
        damaged.cables.erase(damaged.cables.begin() + static_cast<int>(random() % cables.size()));
        if (is_connected(damaged)) *this = damaged;
    }
}

void Cabling::shuffle(std::mt19937& random) { std::shuffle(cables.begin(), cables.end(), random); }

std::shared_ptr<const Network> Cabling::build() const {
    auto network = std::make_shared<Network>();
    add_links(*this, *network);
    std::uint64_t host_guid = 0;
    for (std::uint32_t id = 0; id < hosts.size(); ++id) {
        weft_switch& node = network->switches[id];
        const auto add = [&](std::uint64_t guid, std::uint8_t kind, std::uint8_t port, std::uint16_t lids) {
            const std::uint16_t lid = network->lid_limit;
            network->endpoints.push_back({guid, guid, "endpoint", id, 100'000, lid, lids, port, kind});
            network->lid_limit += lids;
            ++node.endpoint_count;
        };
        node.first_endpoint = network->endpoints.size();
        add(node.guid, WEFT_SWITCH, 0, 1);
        for (unsigned host = 0; host < hosts[id]; ++host) add(++host_guid, WEFT_HOST, ++node.port_count, 1U << lmc);
        if (aggregation_nodes) add(node.guid << 16, WEFT_AGGREGATION_NODE, ++node.port_count, 1U << lmc);
    }
    return network;
}

Cabling two_level_tree(unsigned leaves, unsigned hosts_each, unsigned spines, unsigned trunk) {
    Cabling tree;
    tree.add_switches(leaves, hosts_each);
    tree.add_switches(spines, 0);
    for (unsigned leaf = 0; leaf < leaves; ++leaf)
        for (unsigned uplink = 0; uplink < spines * trunk; ++uplink)
            tree.cables.push_back({leaf, leaves + uplink / trunk});
    return tree;
}

Cabling three_level_tree(unsigned radix) {
    const unsigned half = radix / 2;
    Cabling tree;
    tree.add_switches(radix * half, half);
    const unsigned spines = tree.add_switches(radix * half, 0);
    const unsigned cores = tree.add_switches(half * half, 0);
    for (unsigned n = 0; n < radix * half; ++n) {
        for (unsigned uplink = 0; uplink < half; ++uplink) {
            tree.cables.push_back({n, spines + n / half * half + uplink});
            tree.cables.push_back({spines + n, cores + n % half * half + uplink});
        }
    }
    return tree;
}

Cabling ring(unsigned switches) {
    Cabling cabling;
    cabling.add_switches(switches, 2);
    for (unsigned n = 0; n < switches; ++n) cabling.cables.push_back({n, (n + 1) % switches});
    return cabling;
}

Cabling random_graph(std::mt19937& random) {
    const auto below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };
    Cabling cabling;
    const unsigned switches = 1 + below(24);
    const unsigned bare_percent = below(110);
    for (unsigned n = 0; n < switches; ++n) {
        cabling.add_switches(1, below(100) < bare_percent ? 0 : 1 + below(3));
        if (n > 0) cabling.cables.push_back({n, below(n)});
    }
    for (unsigned extra = below(3 * switches); extra > 0; --extra) {
        const Cabling::Cable cable{below(switches), below(switches), 25'000U << below(3)};
        if (cable.a != cable.b) cabling.cables.push_back(cable);
    }
    return cabling;
}

Router load(std::vector<std::string> engines, std::vector<Option> options) {
    return Router({std::move(engines), {WEFT_TEST_ENGINE_DIR, WEFT_PLUGIN_DIR}, std::move(options)});
}

Tables route(const std::string& engine, const Cabling& cabling, std::vector<Option> options) {
    const Outcome outcome = load({engine, "no_fallback"}, std::move(options)).route(cabling.build(), nullptr);
    if (!outcome.tables) throw Error(outcome.passed_over.at(0).reason);
    return *outcome.tables;
}

}  // namespace weft::routing
