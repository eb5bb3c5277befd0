// Routes move only when they must, and go back when they can.
#include <fmt/format.h>

#include "routing/model/displaced.hpp"
#include "routing/proof/proof.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/faulty_fabric.hpp"
#include "tests/unit/engines/fabrics.hpp"

namespace weft::routing {
namespace {

using Part = FaultyFabric::Part;
using TablesPtr = std::shared_ptr<const Tables>;

/// One router that follows one fabric.
struct Follower {
    Follower(const std::string& topology, const std::string& engine, unsigned seed = 1, unsigned lmc = 0)
        : fabric(topology, lmc), router({{engine, "no_fallback"}, {WEFT_PLUGIN_DIR}}), random(seed) {}

    void start() {
        tables = router.route(fabric.without(out), nullptr).tables;
        REQUIRE(tables);
    }
    /// Returns how many entries have moved.
    std::uint64_t follow() {
        const Outcome outcome = router.follow(fabric.without(out), *tables);
        INFO(outcome.note);
        REQUIRE(outcome.mended);
        const std::uint64_t moves = count_moves(*tables, *outcome.tables);
        tables = outcome.tables;
        CHECK(tables->evidence->link_loads == proof::prove(*tables).evidence->link_loads);
        return moves;
    }
    std::uint64_t lose(Part part) {
        out.push_back(fabric.pick(part, *tables->network, random));
        return follow();
    }
    std::uint64_t regain(std::size_t which) {
        out.erase(out.begin() + static_cast<std::ptrdiff_t>(which));
        return follow();
    }
    /// As a manager that starts on these tables would have them.
    void restart() {
        const TablesPtr before = tables;
        tables = router.adopt(fabric.without(out), before->lfts, before.get(), before->multicast_uplinks()).tables;
        REQUIRE(tables->adopted);
    }
    std::uint64_t load_of(PortRef port) const {
        const Graph graph(tables->network->view());
        return tables->evidence
            ->link_loads[graph.link_at(graph.find_switch(fabric.whole[port.node].guid), port.number)];
    }
    std::uint64_t fresh_load() const { return router.route(tables->network, nullptr).tables->verdict.worst_link_load; }

    FaultyFabric fabric;
    Router router;
    std::mt19937 random;
    std::vector<Fault> out;
    TablesPtr tables;
};

bool keeps_sls(const Tables& first, const Tables& now) {
    for (std::uint32_t id = 0; id < now.lfts.size(); ++id)
        for (const weft_endpoint& to : now.network->endpoints)
            if (now.path_sl(id, to.lid) !=
                first.path_sl(switch_number(*first.network, now.network->switches[id].guid), to.lid))
                return false;
    return true;
}

constexpr std::array<std::pair<const char*, const char*>, 11> kFabrics{{
    {"fat-tree:leaves=8,spines=4,hosts=3", "auto"},
    {"fat-tree3:radix=6,cut=5", "ftree"},
    {"islands:islands=3,leaves=3,hosts=1", "dnup"},
    {"fat-tree:leaves=6,spines=4,cut=2", "minhop"},
    {"torus:size=7x7", "auto"},
    {"torus:size=5x5", "updn"},
    {"mesh:size=4x4", "dor"},
    {"dragonfly:groups=7,switches=4,hosts=1,cut=2", "auto"},
    {"random:switches=20,degree=4", "nue"},
    {"random:switches=20,degree=4", "lash"},
    {"random:switches=16,degree=4,hosts=2", "dfsssp"},
}};

TEST_CASE("a part that returns takes back exactly what its loss displaced") {
    for (const auto& [topology, engine] : kFabrics) {
        Follower site(topology, engine);
        site.start();
        const TablesPtr first = site.tables;
        for (const Part part : {Part::cable, Part::host, Part::whole_switch, Part::cable}) {
            CAPTURE(topology, engine, part);
            const std::uint64_t displaced = site.lose(part);
            CHECK(keeps_sls(*first, *site.tables));
            if (part == Part::host) CHECK(displaced == 0);
            if (part == Part::cable) CHECK(find_fault(*site.tables).empty());
            CHECK(site.regain(0) == displaced);
            CHECK(count_moves(*first, *site.tables) == 0);
            CHECK_FALSE(site.tables->displaced);
        }
    }
}

void play_faults(const char* topology, const char* engine, unsigned faults) {
    CAPTURE(topology, engine);
    Follower site(topology, engine, faults, faults % 2);
    site.start();
    const TablesPtr first = site.tables;
    for (unsigned played = 0; played < faults || !site.out.empty();) {
        CAPTURE(played);
        const bool may_fail =
            played < faults && site.out.size() < 4 && site.tables->lfts.size() * 2 > first->lfts.size();
        if (may_fail && (site.out.empty() || site.random() % 2 == 0)) {
            const Part part = std::array{Part::cable, Part::cable, Part::host, Part::whole_switch}[site.random() % 4];
            site.lose(part);
            ++played;
        } else {
            site.regain(site.random() % site.out.size());
        }
        CHECK(keeps_sls(*first, *site.tables));
        if (site.random() % 8 == 0) site.restart();
    }
    CHECK(count_moves(*first, *site.tables) == 0);
    CHECK(site.tables->verdict.worst_link_load == first->verdict.worst_link_load);
    CHECK(find_fault(*site.tables).empty());
}

TEST_CASE("faults that are undone in any order, across restarts, leave the routes as they were") {
    for (const auto& [topology, engine] : kFabrics) play_faults(topology, engine, 11);
}

TEST_CASE("a thousand faults leave the routes as they were too", "[long]") {
    play_faults("fat-tree:leaves=8,spines=4,hosts=2,cut=2", "auto", 1000);
    for (const auto& [topology, engine] : kFabrics) play_faults(topology, engine, 200);
}

TEST_CASE("a cable that fails while no master runs also gets its routes back") {
    Follower site("fat-tree3:radix=6,cut=5", "auto");
    site.start();
    const TablesPtr first = site.tables;
    site.out.push_back(site.fabric.pick(Part::cable, *first->network, site.random));
    site.out.push_back(site.fabric.pick(Part::host, *first->network, site.random));
    site.restart();
    REQUIRE(count_moves(*first, *site.tables) > 0);
    site.regain(0);
    site.regain(0);
    CHECK(count_moves(*first, *site.tables) == 0);
}

TEST_CASE("no cut of a torus moves more than a tenth of the entries") {
    Follower site("torus:size=8x8,hosts=2", "auto");
    site.start();
    const std::uint64_t entries = site.tables->lfts.size() * site.tables->network->endpoints.size();
    for (unsigned cut = 0; cut < 20; ++cut) {
        CHECK(site.lose(Part::cable) * 10 <= entries);
        site.regain(0);
    }
}

TEST_CASE("detours leave room on the links of a host that is off") {
    Follower site("fat-tree:leaves=12,spines=6", "auto");
    site.start();
    const std::uint64_t whole = site.tables->verdict.worst_link_load;
    site.lose(Part::host);
    const NodeId leaf = site.out.front().front().node;
    for (const PortRef port : site.fabric.whole.linked_ports(leaf))
        if (site.fabric.whole.is_trunk(port) && site.out.size() == 1 && site.load_of(site.fabric.whole[port].peer) > 0)
            site.out.push_back({port});
    site.follow();
    CHECK(site.regain(0) == 0);
    CHECK(site.tables->verdict.worst_link_load * 10 <= whole * 13);
}

TEST_CASE("a cable or switch that has never been seen takes its share, with few moves", "[long]") {
    for (const auto& [topology, engine] : {std::pair{"fat-tree:leaves=12,spines=6,cut=2", "auto"},
                                           {"fat-tree3:radix=8,cut=4", "auto"},
                                           {"random:switches=20,degree=4,hosts=2", "lash"},
                                           {"random:switches=20,degree=4,hosts=2", "dfsssp"}}) {
        for (unsigned seed = 0; seed < 6; ++seed) {
            CAPTURE(topology, engine, seed);
            Follower site(topology, engine, seed);
            site.start();
            const Part part = seed < 4 ? Part::cable : Part::whole_switch;
            const Fault fault = site.fabric.pick(part, *site.tables->network, site.random);
            const PortRef trunk =
                *std::ranges::find_if(fault, [&](PortRef port) { return site.fabric.whole.is_trunk(port); });
            const std::uint64_t share = site.load_of(trunk) + site.load_of(site.fabric.whole[trunk].peer);
            site.out = {fault};
            const std::uint64_t displaced = site.follow();
            site.start();
            const TablesPtr before = site.tables;
            CHECK(site.regain(0) <= 2 * displaced + 10);
            // Where paths keep their SLs, some cannot take the cable without a credit loop.
            const unsigned shortfall = before->path_sls.empty() ? 2 : 3;
            CHECK((site.load_of(trunk) + site.load_of(site.fabric.whole[trunk].peer)) * shortfall >= share);
            CHECK(find_fault(*site.tables).empty());
            if (part == Part::cable) CHECK(keeps_sls(*before, *site.tables));
        }
    }
}

TEST_CASE("hosts that have never been seen move no route, and leave the load within reach of rebalancing") {
    for (const auto& [topology, engine] : kFabrics) {
        CAPTURE(topology, engine);
        Follower site(topology, engine);
        site.start();
        for (std::size_t hosts = site.tables->network->endpoints.size() / 6; hosts > 0; --hosts) site.lose(Part::host);
        site.start();
        while (!site.out.empty()) {
            // The routes of a switch without hosts carry no jobs, and need not be safe for any.
            const Graph graph(site.tables->network->view());
            const bool has_hosts = graph.hosts()[graph.find_switch(site.fabric.whole[site.out[0][0].node].guid)] > 0;
            CHECK((site.regain(0) == 0 || !has_hosts));
        }
        CHECK(find_fault(*site.tables).empty());
        if (site.tables->path_sls.empty())
            CHECK(site.router.rebalance(site.tables).tables->verdict.worst_link_load * 4 <= site.fresh_load() * 5);
    }
}

TEST_CASE("a tree that boots in any order, with a cable out meanwhile, ends with the routes of the whole") {
    const std::string topology = GENERATE("fat-tree:leaves=8,spines=4", "fat-tree3:radix=6");
    Follower site(topology, "auto");
    site.start();
    const TablesPtr whole = site.tables;
    while (std::ranges::count_if(site.tables->network->endpoints, is_host) > 1) site.lose(Part::host);
    site.start();
    site.lose(Part::cable);
    while (site.out.size() > 1) CHECK(site.regain(site.random() % (site.out.size() - 1)) == 0);
    site.regain(0);
    unsigned differences = 0;
    for (const weft_endpoint& to : whole->network->endpoints)
        for (SwitchId id = 0; is_host(to) && id < whole->lfts.size(); ++id)
            differences += site.tables->forwarding(id).port(to.lid) != whole->forwarding(id).port(to.lid);
    CHECK(differences == 0);
}

TEST_CASE("a switch that is replaced by another unit takes its share, and the old one is forgotten") {
    Follower site("fat-tree:leaves=8,spines=4,cut=1", "auto");
    site.start();
    const std::uint64_t load = site.tables->verdict.worst_link_load;
    Fabric& fabric = site.fabric.whole;
    const NodeId spine = std::ranges::find(fabric.nodes, "spine2", &Node::description) - fabric.nodes.begin();
    site.out = {fabric.linked_ports(spine)};
    const std::uint64_t displaced = site.follow();
    fabric[spine].guid += 0x100000;
    CHECK(site.regain(0) * 2 <= displaced * 3);
    CHECK(site.tables->verdict.worst_link_load * 4 <= load * 5);
    CHECK((!site.tables->displaced || site.tables->displaced->links.empty()));
}

TEST_CASE("an adapter that replaces another gets its routes") {
    Follower site("fat-tree:leaves=8,spines=4,cut=2", "auto", 1, 1);
    site.start();
    site.lose(Part::host);
    Fabric& fabric = site.fabric.whole;
    const PortRef spare = fabric[site.out[0][0]].peer;
    fabric.unlink(spare);
    site.out.clear();
    site.start();
    const TablesPtr first = site.tables;
    site.lose(Part::host);
    const PortRef slot = site.out[0][0];
    fabric.unlink(slot);
    fabric.link(slot, spare);
    CHECK(site.regain(0) == 0);
    CHECK(site.tables->evidence->link_loads == first->evidence->link_loads);
    CHECK_FALSE(site.tables->displaced);
}

TEST_CASE("a new spine takes a share of each of the hosts' LIDs") {
    Follower site("fat-tree:leaves=8,spines=4,cut=2", "auto", 1, 2);
    const Fabric& fabric = site.fabric.whole;
    const NodeId spine = std::ranges::find(fabric.nodes, "spine3", &Node::description) - fabric.nodes.begin();
    site.out = {fabric.linked_ports(spine)};
    site.start();
    site.regain(0);
    const Graph graph(site.tables->network->view());
    for (unsigned offset = 0; offset < 4; ++offset) {
        unsigned entries = 0;
        for (const SwitchId leaf : graph.switches_with_hosts())
            for (const weft_endpoint& to : graph.endpoints) {
                const LinkId up = graph.link_at(leaf, site.tables->forwarding(leaf).port(to.lid + offset));
                entries += is_host(to) && up != WEFT_NONE && graph.switches[graph.to(up)].guid == fabric[spine].guid;
            }
        // Of 224 that leave their leaves.
        CHECK(entries >= 36);
    }
}

TEST_CASE("a cable that slows down sheds load, and takes it back at its full rate") {
    Follower site("fat-tree:leaves=12,spines=6", "auto");
    site.start();
    const TablesPtr first = site.tables;
    const PortRef port = site.fabric.pick(Part::cable, *first->network, site.random).front();
    const auto set_width = [&](unsigned width) {
        for (const PortRef end : {port, site.fabric.whole[port].peer})
            site.fabric.whole[end].info.set(IB_PORT_LINK_WIDTH_ACTIVE_F, width);
    };
    const std::uint64_t full_load = site.load_of(port);
    set_width(1);
    const std::uint64_t shed = site.follow();
    CHECK(site.load_of(port) * 3 <= full_load);
    set_width(2);
    CHECK(site.follow() == shed);
    CHECK(count_moves(*first, *site.tables) == 0);
}

TEST_CASE("routes are rebalanced only above a quarter, and by fewer moves than a fresh routing") {
    Follower site("fat-tree:leaves=12,spines=6,cut=3", "auto");
    site.start();
    site.lose(Part::cable);
    REQUIRE(site.tables->verdict.worst_link_load * 4 <= site.fresh_load() * 5);
    CHECK(site.router.rebalance(site.tables).tables == site.tables);

    // One leaf sends everything by its first uplink that leads there.
    site.start();
    const Graph graph(site.tables->network->view());
    const SwitchId leaf = graph.switches_with_hosts().front();
    std::vector<Row> rows = site.tables->lfts;
    std::vector<std::uint8_t> row = *rows[leaf];
    for (const weft_endpoint& to : graph.endpoints)
        for (const LinkId up : graph.links_from(leaf))
            for (const LinkId down : graph.links_from(graph.to(up)))
                if (to.attached_to != leaf && graph.to(down) == to.attached_to) row[to.lid] = graph.port(up);
    rows[leaf] = std::make_shared<const std::vector<std::uint8_t>>(row);
    const TablesPtr lopsided = site.router.adopt(site.tables->network, rows, site.tables.get()).tables;
    REQUIRE(is_unbalanced(*lopsided, *site.tables));
    const TablesPtr relieved = site.router.rebalance(lopsided).tables;
    CHECK_FALSE(is_unbalanced(*relieved, *site.tables));
    CHECK(count_moves(*lopsided, *relieved) <= count_moves(*lopsided, *site.tables));
    CHECK_FALSE(have_same_routes(*relieved, *site.tables));
}

}  // namespace
}  // namespace weft::routing
