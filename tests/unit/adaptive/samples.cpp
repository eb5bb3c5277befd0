#include "tests/unit/adaptive/samples.hpp"

#include "routing/graph/distances.hpp"

namespace weft::routing {

Cabling grid(unsigned side, unsigned trunk, bool wraps) {
    Cabling cabling;
    cabling.add_switches(side * side, 1);
    for (const unsigned step : {1U, side}) {
        for (unsigned n = 0; n < side * side; ++n) {
            const bool is_last = n / step % side == side - 1;
            if (wraps || !is_last)
                cabling.cables.insert(cabling.cables.end(), trunk, {n, n + step - (is_last ? side * step : 0)});
        }
    }
    return cabling;
}

std::shared_ptr<const Network> without(const std::shared_ptr<const Network>& network, const std::set<unsigned>& links,
                                       const std::set<std::uint64_t>& hosts) {
    auto rest = std::make_shared<Network>();
    rest->original = network;
    rest->lid_limit = network->lid_limit;
    const Graph graph(network->view());
    std::vector<std::uint32_t> numbers(graph.links.size());
    for (const SwitchId id : graph.switch_ids()) {
        weft_switch node = graph.switches[id];
        node.first_link = rest->links.size();
        node.first_endpoint = rest->endpoints.size();
        for (const LinkId link : graph.links_from(id)) {
            numbers[link] = rest->links.size();
            if (!links.contains(link) && !links.contains(graph.links[link].reverse))
                rest->links.push_back(graph.links[link]);
        }
        for (const weft_endpoint& port : graph.endpoints_on(id))
            if (!hosts.contains(port.guid)) rest->endpoints.push_back(port);
        node.link_count = rest->links.size() - node.first_link;
        node.endpoint_count = rest->endpoints.size() - node.first_endpoint;
        rest->switches.push_back(node);
    }
    for (weft_link& link : rest->links) link.reverse = numbers[link.reverse];
    return std::ranges::max(distances_from(*rest, 0)) == WEFT_NONE ? nullptr : rest;
}

SharedTables routed(const std::string& engine, const Cabling& cabling) {
    return std::make_shared<const Tables>(route(engine, cabling));
}

SharedTables damaged(const Router& router, SharedTables tables, unsigned count, std::mt19937& random) {
    for (; count > 0 && !tables->network->links.empty(); --count) {
        const auto rest = without(tables->network, {static_cast<unsigned>(random() % tables->network->links.size())});
        if (const SharedTables mended = rest ? router.mend(rest, *tables) : nullptr) tables = mended;
    }
    return tables;
}

Adaptivity all_adaptive(const Network& network, Adaptivity::Switch ability) {
    Adaptivity adaptivity;
    for (const weft_switch& node : network.switches) adaptivity.switches[node.guid] = ability;
    return adaptivity;
}

Adaptivity mixed_abilities(const Network& network, std::mt19937& random) {
    Adaptivity adaptivity;
    for (const weft_switch& node : network.switches) {
        const unsigned capacity = random() % 3 == 0 ? random() % 5 : 1024;
        if (random() % 5 != 0) adaptivity.switches[node.guid] = {capacity, random() % 5 != 0, random() % 2 == 0};
    }
    for (const weft_endpoint& port : network.endpoints)
        if (random() % 4 == 0) adaptivity.in_order.insert(port.guid);
    return adaptivity;
}

SharedTables spread_all(const SharedTables& tables) {
    return spread(tables, all_adaptive(*tables->network), {}, nullptr);
}

HeldGroups held_by(const Tables& tables) {
    HeldGroups held;
    for (std::size_t id = 0; id < tables.groups.size(); ++id) {
        if (!tables.groups[id]) continue;
        Groups copy = *tables.groups[id];
        copy.entries = std::make_shared<const std::vector<std::uint16_t>>(*copy.entries);
        held[tables.network->switches[id].guid] = std::make_shared<const Groups>(std::move(copy));
    }
    return held;
}

std::vector<GroupRow> random_groups(const Tables& tables, unsigned rarity, std::mt19937& random) {
    const Graph graph(tables.network->view());
    std::vector<GroupRow> rows;
    for (const weft_switch& node : graph.switches) {
        Groups groups{std::vector<PortSet>(4)};
        for (unsigned n = 2; n < 8 && node.link_count > 0; ++n)
            groups.ports[n / 2].set(graph.port(node.first_link + random() % node.link_count));
        std::vector<std::uint16_t> entries(graph.lid_limit);
        for (const weft_endpoint& port : graph.endpoints)
            if (node.link_count > 0 && random() % rarity == 0) entries[port.lid] = 1 + random() % 3;
        groups.entries = std::make_shared<const std::vector<std::uint16_t>>(std::move(entries));
        rows.push_back(std::make_shared<const Groups>(std::move(groups)));
    }
    return rows;
}

Sample random_sample(std::mt19937& random) {
    const auto one_of = [&](const std::vector<std::string>& engines) { return engines[random() % engines.size()]; };
    Cabling cabling;
    std::string engine = one_of({"auto", "ftree", "updn", "dnup", "minhop", "nue"});
    const unsigned kind = random() % 6;
    if (kind <= 1) {
        cabling = two_level_tree(3 + random() % 3, 2, 2 + random() % 2, 1 + kind);
        cabling.hosts.back() = random() % 4 == 0;
        cabling.lmc = random() % 4 == 0;
    } else if (kind <= 3) {
        cabling = three_level_tree(4);
        cabling.hosts[random() % 8] = 0;
    } else if (kind == 4) {
        engine = one_of({"auto", "dor", "lash", "dfsssp", "nue"});
        cabling = engine == "auto" ? grid(5, 2, true) : grid(3, 2, engine != "dor");
    } else {
        engine = one_of({"auto", "updn", "dfsssp", "nue"});
        cabling = random_graph(random);
    }
    Router router = load({engine}, {{random() % 2 ? "adaptive_routing" : "other", "true"}});
    SharedTables tables = router.route(cabling.build(), nullptr).tables;
    return {std::move(router), std::move(tables)};
}

bool have_same_groups(const GroupRow& a, const GroupRow& b) {
    const auto trimmed = [](const GroupRow& row) {
        std::vector<PortSet> masks = row ? row->ports : std::vector<PortSet>();
        std::vector<std::uint16_t> entries = row && row->entries ? *row->entries : std::vector<std::uint16_t>();
        while (!masks.empty() && masks.back().none()) masks.pop_back();
        while (!entries.empty() && entries.back() == kNoGroup) entries.pop_back();
        return std::pair{masks, entries};
    };
    return trimmed(a) == trimmed(b);
}

}  // namespace weft::routing
