#include "routing/model/lid_aliases.hpp"
#include "routing/proof/proof.hpp"
#include "routing/transition/write_order.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/adaptive/samples.hpp"
#include "tests/unit/adaptive/slow_groups.hpp"

namespace weft::routing {
namespace {

Holdings holdings_of(const Tables& held, const Tables& wanted) {
    Holdings holdings{held.lfts, held.groups, std::vector<bool>(wanted.network->links.size())};
    for (const std::uint32_t up : wanted.multicast_parent)
        if (up != WEFT_NONE)
            holdings.multicast.insert(holdings.multicast.end(), {up, wanted.network->links[up].reverse});
    return holdings;
}

/// As for a drain, where the links that the tables avoid still pass packets. Only for tables without VL maps.
SharedTables on_all_links(const Tables& tables, const Tables& larger) {
    const proof::Renumbering change(tables.evidence->wiring, larger.evidence->wiring);
    Tables widened = tables;
    widened.network = larger.network;
    for (std::uint32_t& up : widened.multicast_parent)
        if (up != WEFT_NONE) up = change.links[up];
    widened.evidence = std::make_shared<const proof::Evidence>(proof::Evidence{
        change.after, tables.evidence->dependencies->carried_over(change), proof::DependencySet(change.after, 1)});
    return std::make_shared<const Tables>(std::move(widened));
}

/// Switches that take an order's writes one entry or mask at a time.
class Interleaving {
public:
    Interleaving(const Tables& held, const SharedTables& wanted, std::mt19937& random)
        : order_(wanted, holdings_of(held, *wanted)), now_(*wanted), random_(random) {
        now_.lfts = held.lfts;
        now_.groups = held.groups;
        now_.groups.resize(held.lfts.size());
        for (unsigned stage = 0; stage < order_.stage_count(); ++stage) write_stage(stage);
        for (std::size_t id = 0; id < now_.lfts.size(); ++id) {
            CHECK(have_same_groups(now_.groups[id], wanted->groups.empty() ? nullptr : wanted->groups[id]));
            CHECK(padded(now_.lfts[id]) == padded(wanted->lfts[id]));
        }
    }

    const WriteOrder& order() const { return order_; }
    std::size_t entries_written() const { return entries_written_; }

private:
    static constexpr std::size_t kLids = 160;
    static constexpr std::size_t kMasks = 40;

    static std::vector<std::uint8_t> padded(const Row& row) {
        std::vector<std::uint8_t> ports = *row;
        ports.resize(kLids, WEFT_NO_PORT);
        return ports;
    }

    /// Takes a random part of a switch's writes. With `progress` 2 it takes all, and with 1 all of the first kind.
    void write_switch(Tables& tables, std::uint32_t id, unsigned stage, const Row& row, const GroupRow& groups,
                      double progress) {
        const Groups before = now_.groups[id] ? *now_.groups[id] : Groups();
        const Groups& after = groups ? *groups : before;
        const auto is_written = [&](bool comes_first) {
            return static_cast<double>(random_() % 100) < (comes_first ? progress : progress - 1) * 100;
        };
        std::vector<std::uint8_t> ports = padded(now_.lfts[id]);
        const std::vector<std::uint8_t> new_ports = row ? padded(row) : ports;
        std::vector<std::uint16_t> entries(kLids);
        const auto [first, last] = order_.changed_lids(id);
        for (std::size_t lid = 0; lid < kLids; ++lid) {
            entries[lid] = before.entry(lid);
            if ((ports[lid] == new_ports[lid] && entries[lid] == after.entry(lid)) || !is_written(stage == 0)) continue;
            if (lid < first || lid > last) FAIL("an entry changes outside the changed LIDs");
            entries_written_ += progress == 2;
            ports[lid] = new_ports[lid];
            entries[lid] = after.entry(lid);
        }
        Groups mixed{before.ports, std::make_shared<const std::vector<std::uint16_t>>(std::move(entries))};
        mixed.ports.resize(kMasks);
        for (std::size_t group = 0; group < kMasks; ++group)
            if (is_written(stage != 0))
                mixed.ports[group] = group < after.ports.size() ? after.ports[group] : PortSet();
        tables.lfts[id] = std::make_shared<const std::vector<std::uint8_t>>(std::move(ports));
        tables.groups[id] = std::make_shared<const Groups>(std::move(mixed));
    }

    void check_only_takes_away(const Tables& later) const {
        for (std::uint32_t id = 0; id < later.lfts.size(); ++id) {
            for (unsigned lid = 0; lid < kLids; ++lid) {
                std::set<unsigned> ports = choices_of(later, id, lid);
                ports.erase(WEFT_NO_PORT);
                if (!std::ranges::includes(choices_of(now_, id, lid), ports)) FAIL("stage 0 adds a port");
            }
        }
    }

    void write_stage(unsigned stage) {
        CAPTURE(stage);
        const std::vector<Row> rows = order_.rows_after(stage);
        const std::vector<GroupRow> groups = order_.groups_after(stage);
        Tables mixture = now_;
        // Packets outlast a mixture, so the turns of all in a stage count together.
        SlowEdges turns = multicast_edges(now_);
        for (const bool is_complete : {false, false, true}) {
            for (std::uint32_t id = 0; id < rows.size(); ++id)
                write_switch(mixture, id, stage, rows[id], groups[id], is_complete ? 2 : (random_() % 9) / 4.01);
            SlowGroups slow = follow_slowly(mixture);
            CHECK(!slow.names_empty_group);
            if (stage == 0) check_only_takes_away(mixture);
            if (stage == 0) continue;
            CHECK(slow.looping.empty());
            turns.merge(slow.between_hosts);
        }
        CHECK(!has_cycle(turns));
        now_ = mixture;
    }

    WriteOrder order_;
    Tables now_;
    std::mt19937& random_;
    std::size_t entries_written_ = 0;
};

LidAliases random_aliases(const Network& network, std::mt19937& random) {
    LidAliases aliases;
    for (unsigned alias = network.lid_limit + 2; alias < network.lid_limit + 8; ++alias) {
        const weft_endpoint& port = network.endpoints[random() % network.endpoints.size()];
        if (is_host(port)) aliases.push_back({static_cast<std::uint16_t>(alias), port.lid});
    }
    return aliases;
}

/// The same groups under other numbers.
std::vector<GroupRow> renumbered_groups(std::vector<GroupRow> rows) {
    for (GroupRow& row : rows) {
        if (!row) continue;
        Groups groups = *row;
        groups.ports.emplace(groups.ports.begin());
        std::vector<std::uint16_t> entries = *groups.entries;
        for (std::uint16_t& entry : entries) entry += entry != kNoGroup;
        groups.entries = std::make_shared<const std::vector<std::uint16_t>>(std::move(entries));
        row = std::make_shared<const Groups>(std::move(groups));
    }
    return rows;
}

void check_random_transition(unsigned seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const Sample sample = random_sample(random);
    const auto& network = sample.tables->network;
    const auto finish = [&](const SharedTables& proved, const HeldGroups& held) {
        const Adaptivity adaptivity = random() % 2 ? mixed_abilities(*network, random) : all_adaptive(*network);
        return with_aliases(spread(proved, adaptivity, held, nullptr), random_aliases(*network, random), nullptr);
    };
    SharedTables before = sample.tables;
    SharedTables after = damaged(sample.router, before, 1 + random() % 4, random);
    if (seed % 3 == 1) std::swap(before, after);
    if (seed % 3 == 2 && before->is_plain())
        after = load({random() % 2 ? "nue" : "updn"}).route(network, nullptr).tables;
    if (before->uses_lanes() != after->uses_lanes()) return;
    Tables held = *finish(before, {});
    SharedTables wanted = finish(after, held_by(held));
    if (seed % 6 == 0 && wanted->is_plain()) wanted = on_all_links(*wanted, held);
    if (seed % 5 == 0) held.groups = renumbered_groups(held.groups);
    const Interleaving run(held, wanted, random);
}

TEST_CASE("no mixture on the way from one set of groups and aliases to another has a loop") {
    for (unsigned seed = 0; seed < 12; ++seed) check_random_transition(seed);
}

TEST_CASE("nor has one on many more ways", "[long]") {
    for (unsigned seed = 12; seed < 36; ++seed) check_random_transition(seed);
}

TEST_CASE("another manager's groups are gone after stage 0, however bad they are") {
    for (unsigned seed = 0; seed < 6; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        const SharedTables proved = routed("updn", three_level_tree(4));
        Tables held = *routed(seed % 2 ? "ftree" : "nue", three_level_tree(4));
        held.groups = random_groups(held, 2, random);
        const Interleaving run(held, spread(proved, all_adaptive(*proved->network), held_by(held), nullptr), random);
        CHECK(run.order().must_drain());
    }
}

TEST_CASE("groups come and go in one stage, and pause nothing") {
    std::mt19937 random(1);
    const SharedTables plain = routed("ftree", three_level_tree(4));
    const SharedTables adaptive = spread_all(plain);
    const Interleaving addition(*plain, adaptive, random);
    CHECK(addition.order().stage_count() == 2);
    CHECK(addition.order().groups_after(1) == adaptive->groups);
    const Interleaving removal(*adaptive, plain, random);
    CHECK(removal.order().stage_count() == 1);
    for (const GroupRow& row : removal.order().groups_after(0)) CHECK((row && row->ports.empty() && !row->entries));
    for (const WriteOrder* order : {&addition.order(), &removal.order()}) {
        CHECK(order->paused_lids() == 0);
        CHECK(!order->must_drain());
    }
    CHECK(Interleaving(*adaptive, adaptive, random).order().groups_after(0) == std::vector<GroupRow>(20));
}

TEST_CASE("a dead port leaves the masks in stage 0, and only entries whose static port moves are written") {
    std::mt19937 random(1);
    const Router router = load({"ftree"});
    const SharedTables before = spread_all(routed("ftree", two_level_tree(4, 4, 4, 2)));
    const SharedTables mended =
        router.mend(without(before->network, {0}), *routed("ftree", two_level_tree(4, 4, 4, 2)));
    const SharedTables after = spread(mended, all_adaptive(*mended->network), held_by(*before), before.get());
    const Interleaving run(*before, after, random);
    std::size_t moved = 0;
    for (std::size_t id = 0; id < after->lfts.size(); ++id)
        for (std::size_t lid = 0; lid < after->network->lid_limit; ++lid)
            moved += before->forwarding(id).port(lid) != after->forwarding(id).port(lid);
    CHECK(run.entries_written() == moved);
    const GroupRow first = run.order().groups_after(0)[0];
    CHECK(std::ranges::none_of(first->ports, [](const PortSet& ports) { return ports[1]; }));
    CHECK(run.order().paused_lids() == 0);
    CHECK(!run.order().must_drain());
}

TEST_CASE("an alias that comes or goes costs each switch one entry") {
    std::mt19937 random(1);
    const SharedTables tables = spread_all(routed("ftree", three_level_tree(4)));
    const SharedTables more = with_aliases(tables, {{100, tables->network->endpoints[1].lid}}, nullptr);
    CHECK(Interleaving(*tables, more, random).entries_written() == 20);
    CHECK(Interleaving(*more, tables, random).entries_written() == 20);
}

TEST_CASE("a port whose link is about to open is out of its groups while routes move") {
    const SharedTables before = spread_all(routed("ftree", two_level_tree(3, 2, 2)));
    const SharedTables after = with_aliases(before, {{100, before->network->endpoints[1].lid}}, nullptr);
    Holdings held = holdings_of(*before, *after);
    held.closed[0] = true;
    const WriteOrder order(after, held);
    const unsigned lid = before->network->endpoints[4].lid;
    CHECK(*order.groups_after(0)[0]->ports_for(lid) == PortSet(0b100));
    CHECK(*order.groups_after(order.stage_count() - 1)[0]->ports_for(lid) == PortSet(0b110));
}

}  // namespace
}  // namespace weft::routing
