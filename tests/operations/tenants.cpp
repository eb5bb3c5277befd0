// weftctl partition and its export, judged by the devices' tables and the SA's answers.
#include "config/readers.hpp"
#include "control/partition_names.hpp"
#include "tests/lab/members.hpp"
#include "tests/operations/desk.hpp"

namespace weft {
namespace {

constexpr const char* kClosedDefault = "Default=0x7fff, ipoib : ALL=limited, SELF=full;\n";

Settings settings_with(const std::string& partitions) {
    Settings settings = lab_settings();
    settings.qos = true;
    config::Warnings warnings;
    settings.partitions = config::read_partitions_conf({"partitions.conf", partitions}, warnings);
    CHECK_THAT(join(warnings, "\n"), Catch::Matchers::Equals(""));
    return settings;
}

struct Landlord : Desk {
    explicit Landlord(const std::string& partitions = kClosedDefault) : Desk(kTree, settings_with(partitions)) {}

    Json add(const char* name, const char* members, Json more = Json::object()) {
        more.update({{"action", "add"}, {"name", name}, {"members", members}});
        return ask("partition", std::move(more));
    }
    Json remove(const char* name, const char* members = "") {
        return ask("partition", {{"action", "remove"}, {"name", name}, {"members", members}});
    }
    void configure(const std::string& partitions) {
        sm.settings = settings_with(partitions);
        sm.reload();
        lab.run_until_quiet();
    }
    void restart() {
        sm.stop();
        sm.start();
        lab.run_for(10s);
    }

    std::string guid(const char* host) const { return guid_text(lab.fabric()[lab.end_port(host)].guid); }
    std::uint16_t first_key(const char* host) const { return lab.network.pkeys(lab.end_port(host)).at(0); }
    /// The hosts that hold just this key.
    std::string holders(std::uint16_t key) const {
        std::vector<std::string> names;
        for (const PortRef port : lab.fabric().end_ports())
            if (std::ranges::count(lab.network.pkeys(port), key) > 0)
                names.emplace_back(split(lab.fabric()[port.node].description).at(0));
        std::ranges::sort(names, NaturalOrder{});
        return join(names, ",");
    }
    /// The MTU, rate and SL that a host is told when it joins the broadcast group.
    std::vector<std::uint64_t> join_values(const char* host, std::uint16_t pkey) {
        SaRequest request = join_request(gid_of(lab, host), Gid::broadcast(pkey));
        const SaResponse joined = ask_sa(lab, host, request.with(member_record::kPKey, pkey));
        REQUIRE(joined.status == 0);
        return {joined[member_record::kMtu.value], joined[member_record::kRate.value], joined[member_record::kSl]};
    }
};

using JoinValues = std::vector<std::uint64_t>;

std::uint16_t full_key_in(const Json& answer) {
    return parse_number(answer.at("pkey").get<std::string>()).value_or(0) | kFullMember;
}

TEST_CASE_METHOD(Landlord, "a tenant gets its MTU, rate, SL and index 0, and keeps them through a restart") {
    const Json flags{{"pkey", "0x30"}, {"ipoib", true}, {"mtu", "1024"}, {"rate", "7"}, {"sl", "2"}, {"index0", true}};
    CHECK(add("red", "node[1-2]", flags).at("warnings").empty());
    add("red", "node3");
    if (GENERATE(false, true)) restart();
    CHECK((first_key("node1") == 0x8030 && first_key("node3") == 0x7fff));
    CHECK(join_values("node3", 0x8030) == JoinValues{3, 7, 2});
    CHECK(ask_sa(lab, "node3", path_between(lab, "node3", "node2"))[path_record::kSl] == 2);

    lab.run_until_quiet();
    const auto sets = lab.counters().sets;
    CHECK(add("red", "node[1-2]", flags).at("in_force") == true);
    CHECK(lab.counters().sets == sets);

    add("red", "node1", {{"mtu", "4"}});
    CHECK(join_values("node3", 0x8030) == JoinValues{4, 7, 2});
    CHECK((first_key("node1") == 0x7fff && first_key("node2") == 0x8030));
}

TEST_CASE_METHOD(Landlord, "a standby takes over with a tenant's values, also if the order is repeated there") {
    ManagerHost& standby = lab.start_manager("node9", sm.settings);
    lab.run_for(5s);
    const Json order{{"action", "add"}, {"name", "red"}, {"members", "node1"},
                     {"ipoib", true},   {"mtu", "3"},    {"index0", true}};
    const std::uint16_t key = full_key_in(ask("partition", order));
    add("red", "node2");
    if (GENERATE(false, true)) CHECK(full_key_in(ask(standby, "partition", order)) == key);
    sm.kill();
    lab.run_for(1min);
    REQUIRE(standby.is_master());
    CHECK(first_key("node1") == key);
    CHECK(join_values("node2", key) == JoinValues{3, 3, 0});
}

TEST_CASE_METHOD(Landlord, "values that are ordered for a configured partition outlast a reload and a restart") {
    const std::string file = fmt::format("{}red=0x30 : {}=full;", kClosedDefault, guid("node1"));
    configure(file);
    add("red", "", {{"ipoib", true}, {"rate", "6"}, {"sl", "1"}});
    configure(file);
    restart();
    CHECK(join_values("node1", 0x8030) == JoinValues{4, 6, 1});
}

TEST_CASE_METHOD(Landlord, "a wrong value changes nothing") {
    for (const Json& flags : {Json{{"mtu", "1500"}}, Json{{"mtu", "0"}}, Json{{"rate", "100"}}, Json{{"sl", "16"}}})
        CHECK_THAT(add("red", "node1", flags).dump(), contains("expected a"));
    CHECK_THAT(add("0x30", "node1").dump(), contains("needs a name"));
    CHECK_THAT(add("red", "", {{"index0", true}}).dump(), contains("hosts that are named"));
    CHECK_THAT(says("partition", {{"action", "remove"}, {"name", "red"}, {"exact", true}}), contains("partition add"));
    CHECK(ask("partitions").at("partitions").size() == 1);
}

TEST_CASE_METHOD(Landlord, "a picked P_Key is one that no partition has and no absent host may hold") {
    const Json first = add("red", "node1");
    const std::uint16_t key = full_key_in(first);
    CHECK(first.at("created") == true);
    CHECK(add("red", "node1").at("created") == false);
    CHECK_THAT(holders(key), Catch::Matchers::Equals("node1"));
    if (GENERATE(false, true)) {
        lab.cut("node1", 1);
        lab.run_until_quiet();
        remove("red");
    } else {
        remove("red");
        add("blue", "node3", {{"pkey", first.at("pkey")}});
    }
    const std::uint16_t second = full_key_in(add("red", "node2"));
    CHECK(second != key);
    CHECK_THAT(holders(second), Catch::Matchers::Equals("node2"));
}

TEST_CASE_METHOD(Landlord, "a mistyped name makes no partition") {
    add("storage", "node1");
    CHECK_THAT(add("stroage", "node2").dump(), contains("if you do not mean 'storage', --pkey auto"));
    CHECK_THAT(holders(full_key_in(add("stroage", "node2", {{"pkey", "auto"}}))), Catch::Matchers::Equals("node2"));
    for (const char* slip : {"torage", "sttorage", "stprage", "storaeg"}) CHECK(control::is_slip_for(slip, "storage"));
    for (const char* name : {"storage2", "storagf", "storages", "st0rage", "garage", "s"})
        CHECK_FALSE(control::is_slip_for(name, "storage"));
    CHECK_FALSE(control::is_slip_for("job12", "job21"));
}

TEST_CASE_METHOD(Landlord, "an exact list removes the other members, and keeps a listed host that is down") {
    configure(fmt::format("{}red=0x30 : {}=full, 0x123456789;", kClosedDefault, guid("node1")));
    add("red", "node[2-4]");
    for (const char* host : {"node2", "node3"}) lab.cut(host, 1);
    lab.run_until_quiet();
    CHECK(add("red", "node[3-5]", {{"exact", true}}).at("removed").size() == 3);
    CHECK(add("red", "node[3-5]", {{"exact", true}}).at("removed").empty());
    for (const char* host : {"node2", "node3"}) lab.restore(host, 1);
    restart();
    CHECK_THAT(holders(0x8030), Catch::Matchers::Equals("node3,node4,node5"));
    add("red", "", {{"exact", true}});
    CHECK_THAT(holders(0x8030), Catch::Matchers::Equals(""));
    CHECK_THAT(add("Default", "node1", {{"exact", true}}).dump(), contains("such as ALL"));
}

TEST_CASE_METHOD(Landlord, "removing what is absent succeeds, and leaves no record") {
    add("red", "node[1-3]", {{"pkey", "0x30"}});
    lab.cut("node3", 1);
    lab.run_until_quiet();
    CHECK(remove("red", "node[2-3]").at("was_absent") == false);
    for (const Json& answer : {remove("red", "node[2-4],0x123456789"), remove("blue"), remove("blue", "node1"),
                               remove("0x31"), remove("0x31", "node1"), remove("Default", "node1")})
        CHECK((answer.at("in_force") == true && answer.at("was_absent") == true));
    CHECK_THAT(remove("rde").at("warnings").dump(), contains("there are: red (0x0030)"));
    CHECK_THAT(remove("red", "nood1").dump(), contains("nothing has the name"));
    lab.restore("node3", 1);
    lab.run_until_quiet();
    CHECK_THAT(holders(0x8030), Catch::Matchers::Equals("node1"));
    remove("red");
    CHECK(*sm->status().steering == policy::Steering{});
}

TEST_CASE_METHOD(Landlord, "a repeated removal fails for as long as the port keeps the key") {
    add("red", "node[1-2]", {{"pkey", "0x30"}});
    lab.behaviour("node2").refuses_sets = true;
    const int way = GENERATE(0, 1, 2);
    for (int attempt = 0; attempt < 2; ++attempt) {
        Json request{{"action", "remove"}, {"name", "0x30"}, {"members", way == 0 ? "" : "node2"}};
        if (way == 2) request.update({{"action", "add"}, {"members", "node1"}, {"exact", true}});
        const auto answer = send(sm, "partition", request);
        REQUIRE(lab.clock.run_until([&] { return !answer->is_null(); }, 10min));
        CHECK_THAT(answer->at("failures").dump(), contains("node2"));
    }
}

TEST_CASE_METHOD(Landlord, "an order warns where it will not do what it seems to") {
    configure(fmt::format("Default=0x7fff : ALL=limited, {}=full;", guid("node5")));
    CHECK(add("red", "node[0-1]", {{"pkey", "1"}, {"index0", true}}).at("warnings").empty());
    CHECK_THAT(add("red", "node5").at("warnings").dump(), contains("talk to everybody anyway: node5"));
    CHECK_THAT(add("blue", "node1", {{"index0", true}, {"mtu", "5"}}).at("warnings").dump(),
               contains("keeps index 0 of node1") && contains("without --ipoib"));
    configure("Default=0x7fff : ALL=full;");
    CHECK_THAT(add("green", "").at("warnings").dump(), contains("all hosts are full members of the default"));
    CHECK_THAT(remove("Default", "node1").dump(), contains("such as ALL"));
}

TEST_CASE("a manager that is given the export makes the same tables and groups") {
    Landlord first(
        "Default=0x7fff, ipoib, mtu=5 : ALL=limited, ALL_SWITCHES=full;\n"
        "a=1, ipoib, sl=1, Q_Key=7, TClass=3, FlowLabel=9 :\n mgid=ff12:601b::1, sl=2\n"
        " mgid=ff15::9, scope=5, mtu=2\n ALL_CAS=full;\n a=1, sl=3 : SELF=limited;\n"
        "b=2, ipoib, scope=5, rate=6 : ALL_CAS=both;");
    first.lab.network.mutable_fabric()[first.lab.node("node2")].description = "node2 a;b=1:ALL";
    first.sm->sweep();
    first.add("9 x:=,;#", "node[1-2]", {{"ipoib", true}, {"mtu", "2"}, {"sl", "4"}, {"index0", true}});
    first.add("9 x:=,;#", "node3,0x123456789", {{"limited", true}});
    first.add("a", "node4", {{"index0", true}, {"limited", true}});
    const std::string text = first.ask("export", {{"format", "partitions"}}).at("text");
    INFO(text);
    const Landlord second(text);
    for (const PortRef port : first.lab.fabric().end_ports()) {
        const auto keys = [&](const Landlord& site) {
            const auto table = site.lab.network.pkeys(port);
            std::set<std::uint16_t> held(table.begin(), table.end());
            held.erase(0);
            return std::pair{table.at(0), held};
        };
        CHECK(keys(first) == keys(second));
    }
    const auto same_values = [](const policy::Partition& a, const policy::Partition& b) {
        return std::tie(a.pkey, a.sl, a.groups) == std::tie(b.pkey, b.sl, b.groups);
    };
    CHECK(std::ranges::equal(first.sm->status().settings->partitions->all,
                             second.sm->status().settings->partitions->all, same_values));
}

}  // namespace
}  // namespace weft
