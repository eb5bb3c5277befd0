// How two histories of orders are merged.
#include <random>

#include "state/codec.hpp"
#include "tests/support/catch.hpp"

namespace weft {
namespace {

using policy::Membership;
using Fate = policy::PartitionEdit::Fate;

struct Writer {
    void edit(std::uint16_t pkey, const policy::PartitionEdit& later) {
        policy::Steering steering = orders.steering;
        steering.edit(pkey, later);
        steering.prune(policy::Partitions::open());
        orders.change(steering, name);
    }
    void add(std::uint16_t pkey, const char* partition, Guid member) {
        edit(pkey, {Fate::added, partition, false, {{member, Membership::full}}});
    }
    void set_member(std::uint16_t pkey, Guid member, std::optional<Membership> membership) {
        edit(pkey, {.members = {{member, membership}}});
    }
    void set_drained(Guid node, bool is_drained) {
        policy::Steering steering = orders.steering;
        steering.drained.erase({node, 0});
        if (is_drained) steering.drained.emplace(node, 0);
        orders.change(steering, name);
    }
    std::set<Guid> members(std::uint16_t pkey) const {
        const policy::Partitions all = orders.steering.applied_to(policy::Partitions::open());
        return all.find(pkey) ? policy::Partitions{{*all.find(pkey)}}.named_ports() : std::set<Guid>{};
    }

    std::uint64_t name;
    Orders orders;
};

/// Returns what either side has reported.
std::string exchange(Writer& a, Writer& b) {
    const Orders before = a.orders;
    std::vector<std::string> losses = a.orders.merge(b.orders);
    std::ranges::copy(b.orders.merge(before), std::back_inserter(losses));
    CHECK((a.orders == b.orders));
    return join(losses, "\n");
}

TEST_CASE("of two orders in a split, the one that gives fewer rights stands") {
    Writer a{1};
    Writer b{2};
    a.add(5, "A", 100);
    a.set_member(5, 101, Membership::limited);
    exchange(a, b);
    SECTION("a member") {
        a.set_member(5, 101, std::nullopt);
        b.set_member(5, 101, Membership::full);
        b.edit(5, {.members = {{102, Membership::full}}, .at_index_0 = {102}});
        a.edit(5, {.members = {{100, Membership::full}}, .at_index_0 = {100}});
        exchange(a, b);
        CHECK(a.members(5) == std::set<Guid>{100, 102});
        CHECK(a.orders.steering.partitions.at(5).at_index_0 == std::set<Guid>{100, 102});
        b.set_member(5, 101, Membership::full);
        exchange(a, b);
        CHECK(a.members(5) == std::set<Guid>{100, 101, 102});
    }
    SECTION("a whole partition, whose P_Key goes to another tenant") {
        a.edit(5, {Fate::removed});
        a.add(5, "B", 200);
        b.set_member(5, 102, Membership::full);
        exchange(a, b);
        CHECK(a.members(5) == std::set<Guid>{200});
    }
}

TEST_CASE("two tenants that were given one P_Key in a split are not put together") {
    Writer a{1};
    Writer b{2};
    a.add(5, "A", 100);
    b.add(5, "B", 200);
    SECTION("both are there") {
        CHECK_THAT(exchange(a, b), contains("'B' keeps it, so add 'A' again"));
        CHECK(a.members(5) == std::set<Guid>{200});
    }
    SECTION("one has gone already") {
        b.edit(5, {Fate::removed});
        CHECK(exchange(a, b).empty());
        CHECK(a.members(5) == std::set<Guid>{100});
    }
}

TEST_CASE("what was taken back stays so after its removal has been dropped") {
    Writer a{1};
    Writer b{2};
    a.add(5, "A", 100);
    a.set_drained(9, true);
    exchange(a, b);
    a.edit(5, {Fate::removed});
    a.set_drained(9, false);
    a.orders.drop_removals();
    exchange(a, b);
    CHECK(b.members(5).empty());
    CHECK(b.orders.steering.drained.empty());
}

TEST_CASE("three managers agree in the end, in whichever order they meet, and their files keep it all") {
    for (unsigned seed = 1; seed <= 200; ++seed) {
        INFO("seed " << seed);
        std::mt19937 random(seed);
        std::array writers{Writer{1}, Writer{2}, Writer{3}};
        for (unsigned step = 0; step < 30; ++step) {
            Writer& writer = writers.at(random() % 3);
            const std::uint16_t pkey = 1 + random() % 2;
            // A host of tenant A has an even GUID.
            const auto found = writer.orders.steering.partitions.find(pkey);
            const bool exists = found != writer.orders.steering.partitions.end() && found->second.fate == Fate::added;
            const bool is_a = exists ? found->second.name == "A" : random() % 2 == 0;
            const Guid host = 100 + 2 * (random() % 3) + (is_a ? 0 : 1);
            const unsigned action = random() % 6;
            if (action == 0) writer.orders.merge(Orders(writers.at(random() % 3).orders));
            if (action == 1) writer.set_drained(random() % 2, random() % 2 == 0);
            if (action > 1 && !exists) writer.add(pkey, is_a ? "A" : "B", host);
            if (action == 2 && exists) writer.edit(pkey, {Fate::removed});
            if (action == 3 && exists) writer.set_member(pkey, host, std::nullopt);
            if (action > 3 && exists) writer.set_member(pkey, host, Membership::full);
        }
        for (unsigned turn = 0; turn < 9; ++turn) writers.at(turn % 3).orders.merge(writers.at((turn + 2) % 3).orders);
        const Orders& orders = writers[0].orders;
        CHECK((orders == writers[1].orders && orders == writers[2].orders));
        CHECK((Codec<Orders>::decode({"file", Codec<Orders>::encode(orders)}) == orders));
        for (const auto& [pkey, edit] : orders.steering.partitions)
            for (const Guid member : writers[0].members(pkey)) CHECK((member % 2 == 0) == (edit.name == "A"));
    }
}

}  // namespace
}  // namespace weft
