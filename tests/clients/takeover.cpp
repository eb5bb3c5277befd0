// What clients have registered outlives the manager.
#include "tests/clients/common.hpp"

namespace weft {
namespace {

Settings ranked(unsigned priority) {
    Settings settings = lab_settings();
    settings.sm_priority = priority;
    return settings;
}

/// In an order that a manager starting from nothing would not repeat.
void join_some_groups(Lab& lab, Members& members) {
    for (const Gid& group : {ip_group(9), ip_group(5), kBroadcast}) {
        for (const PortRef port : hosts_of(lab)) members.join(port, group);
        lab.run_until_quiet();
    }
}

TEST_CASE("a restart or takeover keeps MLIDs, services and aliases, and multicast flows after every Set") {
    const std::string event = GENERATE("stop", "kill", "takeover", "handover");
    INFO(event);
    Lab lab(kTree);
    ManagerHost& first = lab.bring_up(ranked(5));
    if (event == "takeover") lab.start_manager("node11", ranked(1));
    Members members(lab);
    join_some_groups(lab, members);
    ask_sa(lab, "node2", service_request(Method::set, 1, gid_of(lab, "node2")));
    ask_sa(lab, "node2", alias_request(Method::set, lab.lid("node2"), 1, 0xa11a5));
    lab.run_for(5s);
    const Lid mlid = members.mlid(lab.end_port("node4"), ip_group(5));

    std::string gaps;
    lab.network.on_set([&](NodeId, SmpAttribute, std::uint32_t) { gaps += members.faults(); });
    if (event == "stop") first.stop();
    if (event == "stop" || event == "kill") first.start();
    if (event == "takeover") first.kill();
    if (event == "handover") lab.start_manager("node11", ranked(9));
    lab.run_for(3min);
    CHECK_THAT(gaps + members.faults() + lab.faults(), Catch::Matchers::Equals(""));
    CHECK(members.mlid(lab.end_port("node4"), ip_group(5)) == mlid);
    CHECK(lab.network.reregistrations(lab.end_port("node4")) == (event == "stop" ? 0 : 1));
    CHECK(ask_sa(lab, "node9", table_of(SaAttribute::service_record)).records.size() == 1);
    CHECK(ask_sa(lab, "node9", alias_request(Method::get, lab.lid("node2"), 1, 0xa11a5)).records.size() == 1);
}

TEST_CASE("a restart keeps a multicast tree that has been mended") {
    Lab lab("fat-tree:leaves=3,spines=2,hosts=2");
    ManagerHost& sm = lab.bring_up();
    Members members(lab);
    join_some_groups(lab, members);
    lab.cut(GENERATE("leaf0", "leaf1", "leaf2"), GENERATE(3, 4));
    lab.run_for(10s);
    unsigned sets = 0;
    lab.network.on_set([&](NodeId, SmpAttribute what, std::uint32_t) { sets += what == SmpAttribute::mft; });
    sm.stop();
    sm.start();
    lab.run_for(3min);
    CHECK(sets == 0);
    CHECK_THAT(members.faults() + lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a stored multicast tree that is no tree, or is absent, is replaced") {
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up();
    Members members(lab);
    join_some_groups(lab, members);
    sm.stop();
    const auto uplink = [&](PortRef port) {
        return fmt::format(R"({{"switch": "{:#x}", "port": {}}})", lab.fabric()[port.node].guid, port.number);
    };
    const PortRef down = lab.port("spine0", 1);
    const std::string cycle = uplink(down) + "," + uplink(lab.fabric()[down].peer);
    const std::string tree = std::array{cycle, uplink(lab.port("spine0", 255)), std::string()}.at(GENERATE(0, 1, 2));
    std::string& text = sm.store.files.at(fmt::format("weft-routing-{:016x}.json", lab.fabric()[sm.port].guid));
    const std::size_t start = text.find("\"multicast_tree\"");
    text.replace(start, text.find(']', start) + 1 - start,
                 tree.empty() ? R"("passed_over": [])" : R"("multicast_tree": [)" + tree + "]");
    const auto lft_sets = lab.counters().lft_sets;
    sm.start();
    lab.run_for(3min);
    CHECK(sm.log.count("cannot read") == 0);
    CHECK(lab.counters().lft_sets == lft_sets);
    CHECK_THAT(members.faults() + lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a host that will not be told to register again is named") {
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up();
    lab.behaviour("node4").refuses_sets = true;
    sm.kill();
    sm.start();
    lab.run_for(10s);
    CHECK(sm.log.count("does not take ClientReregister") == 1);
}

TEST_CASE("hosts rejoin after a quick restart if another manager has had the port meanwhile") {
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up();
    Members members(lab);
    join_some_groups(lab, members);
    sm.stop();
    lab.network.mutable_fabric()[lab.node("leaf1")].switch_info.set(IB_SW_LINEAR_FDB_TOP_F, GENERATE(18, 63));
    sm.start();
    lab.run_for(1min);
    CHECK(lab.network.reregistrations(lab.end_port("node4")) == 1);
}

TEST_CASE("with its files lost or garbled, a manager keeps the broadcast flowing while hosts rejoin") {
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up();
    Members members(lab);
    for (const PortRef port : hosts_of(lab)) members.join(port, kBroadcast);
    lab.run_for(5s);
    sm.stop();
    const std::string damage =
        GENERATE("", "{\"format\":1,\"members\":[\"zz\"]}",
                 R"({"format":1,"aliases":["00"],"members":["ff"],"services":[""],"subscriptions":["0102"]})");
    for (auto& [name, text] : sm.store.files)
        if (name.starts_with("weft-clients")) text = damage;
    std::string gaps;
    lab.network.on_set([&](NodeId, SmpAttribute, std::uint32_t) { gaps += members.faults(); });
    sm.start();
    lab.run_for(3min);
    CHECK_THAT(gaps + members.faults(), Catch::Matchers::Equals(""));
    CHECK(lab.network.reregistrations(lab.end_port("node4")) == 1);
}

TEST_CASE("whoever subscribes again after a takeover gets one report for a new host") {
    Lab lab(kTree);
    const PortRef late = lab.end_port("node7");
    lab.network.cut(late);
    ManagerHost& first = lab.bring_up(ranked(5));
    lab.start_manager("node11", ranked(1));
    Subscriber watcher(lab, "node4", 33);
    watcher.ask(subscription_to(trap::kInService));
    lab.run_for(5s);
    first.kill();
    lab.run_for(10s);
    if (GENERATE(true, false)) CHECK(watcher.ask(subscription_to(trap::kInService)).status == status::kOk);
    lab.restore(late);
    lab.run_until_quiet();
    CHECK(watcher.heard(trap::kInService, gid_of(lab, "node7")) == 1);
    CHECK(watcher.notices.size() == 1);
}

TEST_CASE("hosts register again after the manager's host has rebooted") {
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up();
    sm.kill();
    lab.network.reboot(sm.port.node);
    lab.run_for(5s);
    sm.start();
    lab.run_for(5s);
    CHECK(lab.network.reregistrations(lab.end_port("node4")) == 1);
}

}  // namespace
}  // namespace weft
