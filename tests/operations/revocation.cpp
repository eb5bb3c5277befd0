// A key that is taken away stays away, and a finished job leaves nothing behind.
#include "state/codec.hpp"
#include "tests/lab/members.hpp"
#include "tests/operations/desk.hpp"

namespace weft {
namespace {

/// node4 and node7 are two adapters of the host gpu2.
struct TenantDesk : Desk {
    TenantDesk() : Desk(kTree) {
        for (const char* node : {"node4", "node7"})
            lab.network.mutable_fabric()[lab.node(node)].description = fmt::format("GPU2.example mlx5_{}", node[4]);
        sm->sweep();
        lab.run_until_quiet();
    }

    Json partition(const char* action, const char* name, const char* members, Json more = Json::object()) {
        more.update({{"action", action}, {"name", name}, {"members", members}});
        return ask("partition", std::move(more));
    }

    void configure(std::uint16_t pkey, const std::vector<PortRef>& ports) {
        sm.settings = lab_settings();
        add_partition(sm.settings, lab, pkey, ports);
        sm.reload();
        lab.run_until_quiet();
    }

    void restart() {
        sm.stop();
        sm.start();
        lab.run_for(10s);
    }

    bool has(PortRef port, std::uint16_t key) const { return std::ranges::count(lab.network.pkeys(port), key) > 0; }
    bool has(const char* host, std::uint16_t key) const { return has(lab.end_port(host), key); }
    std::string& steering_file() {
        return sm.store.files.at(Codec<policy::Steering>::file_name(lab.fabric()[sm.port].guid));
    }
};

TEST_CASE_METHOD(TenantDesk, "a host's adapters leave a partition also while they are down") {
    if (GENERATE(false, true))
        configure(0x8001, {lab.end_port("node1"), lab.end_port("node4"), lab.end_port("node7")});
    else
        partition("add", "A", "node1,gpu2", {{"pkey", "1"}});
    lab.cut("node7", 1);
    const bool all_are_down = GENERATE(false, true);
    if (all_are_down) lab.cut("node4", 1);
    lab.run_until_quiet();
    if (GENERATE(false, true)) restart();
    CHECK(partition("remove", "1", "gpu2").at("ports").size() == 2);
    for (const char* node : {"node4", "node7"}) lab.restore(node, 1);
    lab.run_until_quiet();
    CHECK((has("node1", 0x8001) && !has("node4", 0x8001) && !has("node7", 0x8001)));
}

TEST_CASE_METHOD(TenantDesk, "a host of which only one adapter is a member can be removed") {
    configure(0x8001, {lab.end_port("node1"), lab.end_port("node7")});
    partition("add", "1", "0x123456789");
    CHECK(partition("remove", "1", "gpu2").at("unknown_members") == Json{"0x0000000123456789"});
    CHECK(!has("node7", 0x8001));
}

TEST_CASE_METHOD(TenantDesk, "the switch port of a host that was silent at the restart loses the key") {
    partition("add", "A", "node1,node2,gpu2,0x123456789", {{"pkey", "1"}});
    for (const char* node : {"node2", "node7"}) lab.behaviour(node).silent = true;
    restart();
    const auto facing = [&](const char* host) { return lab.as_built[lab.end_port(host)].peer; };
    REQUIRE(has(facing("node7"), 0x8001));
    partition("remove", "A", "gpu2");
    CHECK((!has(facing("node7"), 0x8001) && has(facing("node7"), 0xffff) && has(facing("node2"), 0x8001)));
    partition("remove", "A", "");
    CHECK(!has(facing("node2"), 0x8001));

    lab.behaviour("node7").silent = false;
    lab.run_for(70s);
    CHECK(!has("node7", 0x8001));
    CHECK(lab.fabric()[facing("node7")].info[IB_PORT_PART_EN_INB_F] == 1);
}

TEST_CASE_METHOD(TenantDesk, "a partition that was removed while its hosts were cut off is not adopted from them") {
    partition("add", "job", "node9,node10", {{"pkey", "0x1005"}});
    for (const unsigned port : {4, 5}) lab.cut("leaf3", port);
    lab.run_until_quiet();
    partition("remove", "job", "");
    restart();
    for (const unsigned port : {4, 5}) lab.restore("leaf3", port);
    lab.run_until_quiet();
    CHECK((!has("node9", 0x9005) && !has("node10", 0x9005) && has("node9", 0xffff)));
    CHECK(sm->status().problems.empty());
    CHECK_THAT(steering_file(), !contains("1005"));
}

TEST_CASE_METHOD(TenantDesk, "an empty steering file is a damaged one") {
    configure(0x8001, {lab.end_port("node1"), lab.end_port("node2")});
    partition("remove", "1", "node2");
    steering_file().clear();
    CHECK_THROWS_WITH(restart(), contains("weft-steering-") && contains("it is empty"));
    CHECK(!has("node2", 0x8001));
}

TEST_CASE_METHOD(TenantDesk, "a finished job leaves no record, and its P_Key can be configured later") {
    partition("add", "job", "node[1-3]", {{"pkey", "0x1005"}});
    partition("remove", "job", "node3");
    restart();
    CHECK(sm->status().problems.empty());
    const bool is_configured_meanwhile = GENERATE(false, true);
    if (is_configured_meanwhile) configure(0x9005, {lab.end_port("node9")});
    partition("remove", "job", "");
    CHECK_THAT(steering_file(), !contains("1005"));
    if (!is_configured_meanwhile) configure(0x9005, {lab.end_port("node9")});
    CHECK((has("node9", 0x9005) && !has("node1", 0x9005)));
}

TEST_CASE_METHOD(TenantDesk, "a configured partition stays removed while jobs use its P_Key") {
    configure(0x8001, {lab.end_port("node9")});
    partition("remove", "1", "");
    partition("add", "job", "node1", {{"pkey", "1"}});
    restart();
    partition("remove", "job", "");
    restart();
    CHECK(!has("node9", 0x8001));
    CHECK_THAT(sm.log.text, contains("is not in force, as weftctl has removed it"));

    configure(0x8002, {lab.end_port("node9")});
    configure(0x8001, {lab.end_port("node9")});
    CHECK(has("node9", 0x8001));
}

TEST_CASE("doctor does not blame the cable for a sick switch at the manager's port") {
    Desk desk(kTree);
    const bool is_silent = GENERATE(false, true);
    desk.lab.behaviour("leaf0").silent = is_silent;
    desk.lab.behaviour("leaf0").failing_port = is_silent ? 0 : 1;
    desk.sm->sweep();
    if (GENERATE(false, true)) desk.sm.start();
    desk.lab.run_for(20s);
    const Json first = desk.ask("doctor").at("findings").at(0);
    CHECK(first["severity"] == "critical");
    CHECK_THAT(first.dump(), contains("answer") && !contains("cable") && !contains("no link"));
}

}  // namespace
}  // namespace weft
