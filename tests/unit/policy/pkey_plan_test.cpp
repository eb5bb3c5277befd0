#include "plan/pkey_plan.hpp"

#include <random>
#include <set>

#include "config/readers.hpp"
#include "tests/support/catch.hpp"
#include "topology/topology.hpp"

namespace weft {
namespace {

/// Of a switch, the manager's host and another host, whose GUID stands in for `{0}`.
std::vector<PKeys> planned_keys(const std::string& text, bool allow_both = false) {
    const Fabric fabric = load_topology("fat-tree:leaves=1,spines=0,hosts=2");
    const std::vector<PortRef> ports = fabric.end_ports();
    config::Warnings warnings;
    const std::string filled = fmt::format(fmt::runtime(text), fmt::format("{:#x}", fabric[ports[2]].guid));
    const Settings settings{.partitions = config::read_partitions_conf({"p", filled}, warnings),
                            .allow_both_pkeys = allow_both};
    PKeyPlan plan(fabric, settings);
    return {plan.keys_of(ports[0]), plan.keys_of(ports[1]), plan.keys_of(ports[2])};
}

TEST_CASE("the keys of each port") {
    using Tables = std::vector<PKeys>;
    CHECK(planned_keys("A=1 : ALL_CAS=full, SELF; B=2 : ALL_SWITCHES, ALL_ROUTERS") ==
          Tables{{0x7fff, 2}, {0xffff, 1}, {0x7fff, 0x8001}});
    CHECK(planned_keys("Default : ALL=limited, SELF=limited") == Tables{{0x7fff}, {0xffff}, {0x7fff}});
    CHECK(planned_keys("A=1 : {0}=full, ALL; B=2 : ALL; B : {0}=full")[2] == PKeys{0x7fff, 1, 0x8002});
    CHECK(planned_keys("A=1 : ALL; B=2, indx0 : {0}") == Tables{{0x7fff, 1}, {0xffff, 1}, {2, 0x7fff, 1}});
    CHECK(planned_keys("A=1 : ALL=both")[2] == PKeys{0x7fff, 0x8001});
    CHECK(planned_keys("A=1 : ALL=both", true)[2] == PKeys{0x7fff, 0x8001, 1});
}

TEST_CASE("the keys of a virtual port") {
    const auto keys = [](const std::string& text) {
        const Fabric fabric;
        config::Warnings warnings;
        const Settings settings{.partitions = config::read_partitions_conf({"p", text}, warnings)};
        return PKeyPlan(fabric, settings).keys_of_virtual(0xabc);
    };
    CHECK(keys("A=1 : 0xdef, SELF, ALL_SWITCHES, ALL_ROUTERS") == PKeys{0x7fff});
    CHECK(keys("A=1 : ALL; B=2 : ALL_CAS=full; C=3 : ALL_VCAS; D=4, indx0 : 0xabc") == PKeys{4, 0x7fff, 1, 0x8002, 3});
    CHECK(keys("Default : ALL=full, ALL_VCAS=limited") == PKeys{0x7fff});
    CHECK(planned_keys("A=1 : ALL_VCAS=full") == std::vector<PKeys>{{0x7fff}, {0xffff}, {0x7fff}});
}

TEST_CASE("keys keep their index, and a freed one is used last") {
    CHECK(place_pkeys({0xffff, 0x8002, 3}, {0x7fff, 1, 2}, 8, true) == PKeys{0xffff, 0, 0x8002, 3});
    CHECK(place_pkeys({0xffff, 2, 3}, {0xffff, 1, 2}, 3, true) == PKeys{0xffff, 3, 2});
    CHECK(place_pkeys({2, 0xffff, 1}, {0xffff, 1, 2}, 8, true) == PKeys{2, 1, 0, 0xffff});
    CHECK(place_pkeys({0xffff, 1}, {1, 0xffff}, 8, false) == PKeys{1, 0xffff});
    CHECK(place_pkeys({0xffff, 1}, {1, 1, 0xffff}, 8, true) == PKeys{0xffff, 1});
}

TEST_CASE("a full table keeps the default partition and what it has") {
    CHECK(place_pkeys({5, 0x7fff, 1, 2, 3}, {5, 0x7fff, 3}, 3, true) == PKeys{5, 0x7fff, 3});
}

TEST_CASE("taking rights away gives none") {
    CHECK(without_revoked({0xffff, 0x8001, 2, 0x8003}, {0xffff, 1, 0x8002, 4}) == PKeys{0xffff, 1, 2});
}

TEST_CASE("block by block, a table reaches its goal and never lacks a partition that stays") {
    std::mt19937 random(GENERATE(range(0, 20)));
    PKeys held{0xffff};
    for (int round = 0; round < 10; ++round) {
        PKeys keys{0xffff};
        for (std::uint16_t key = 1; key < 70; ++key)
            if (random() % 3 != 0) keys.push_back(key | (random() % 2 ? kFullMember : 0));
        std::swap(keys[0], keys[random() % keys.size()]);
        const PKeys wanted = place_pkeys(keys, held, 128, true);
        REQUIRE(wanted.at(0) == keys[0]);
        REQUIRE(wanted.size() - std::ranges::count(wanted, 0) == keys.size());
        const auto lacking = [&] {
            return std::ranges::count_if(keys, [&](auto key) {
                return std::ranges::count(held, policy::partition_of(key), policy::partition_of) == 0;
            });
        };
        for (int steps = 0; held != wanted; ++steps) {
            const auto lacked = lacking();
            const PKeys before = std::exchange(held, next_pkey_step(held, wanted));
            std::set<std::size_t> blocks;
            for (std::size_t i = 0; i < 128; ++i)
                if (pkey_at(before, i) != pkey_at(held, i)) blocks.insert(i / kPKeysPerBlock);
            REQUIRE(blocks.size() == 1);
            REQUIRE(lacking() <= lacked);
            REQUIRE(steps < 8);
        }
    }
}

}  // namespace
}  // namespace weft
