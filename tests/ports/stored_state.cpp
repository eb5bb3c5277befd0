// The state belongs to the subnet, whichever port its files are named after.
#include "state/codec.hpp"
#include "state/state_folder.hpp"
#include "tests/lab/members.hpp"
#include "tests/ports/head_node.hpp"

namespace weft {
namespace {

struct SharedFolder {
    /// With no spare port.
    HeadNode& start(unsigned port, const Settings& settings = lab_settings({"updn"})) {
        HeadNode& head = heads.try_emplace(port, lab, files, std::vector{port}, settings).first->second;
        lab.run_for(5s);
        REQUIRE(head->status().subnet_up);
        return head;
    }
    /// Its subnets lose all that it has set, so that nothing can be adopted from them.
    void stop_and_power_cycle() {
        heads.clear();
        for (NodeId node = 0; node < lab.fabric().nodes.size(); ++node) lab.network.reboot(node);
        lab.run_for(5s);
    }
    void swap_cables() {
        const PortRef first = lab.fabric()[lab.port("head", 1)].peer;
        const PortRef second = lab.fabric()[lab.port("head", 2)].peer;
        lab.network.plug(lab.port("head", 1), second);
        lab.network.plug(lab.port("head", 2), first);
    }
    static void add(HeadNode& head, const char* name, const char* pkey, const char* members) {
        head.order("partition", {{"action", "add"}, {"name", name}, {"pkey", pkey}, {"members", members}});
    }
    Settings closed_settings() const {
        Settings settings = lab_settings({"updn"});
        add_partition(settings, lab, 0x8020, {lab.end_port("a3-host")});
        return settings;
    }
    /// Leaves what releases without versions and records of the subnet wrote.
    void make_format_1() {
        std::erase_if(files.files, [](const auto& file) {
            return file.first.starts_with("weft-subnet") || file.first.starts_with("weft-managers");
        });
        for (auto& [name, text] : files.files) {
            if (!name.starts_with("weft-steering")) continue;
            nlohmann::json json = nlohmann::json::parse(text);
            json.erase("ledger");
            json.erase("seen");
            json["format"] = 1;
            text = json.dump();
        }
    }
    Guid guid(unsigned port) const { return lab.as_built[lab.port("head", port)].guid; }
    bool holds(std::string_view host, std::uint16_t pkey) const { return holds_pkey(lab, host, pkey); }

    Lab lab{two_rails()};
    MemoryFiles files;
    std::map<unsigned, HeadNode> heads;
};

TEST_CASE_METHOD(SharedFolder, "a restart on the host's other port keeps the partitions and the orders") {
    const bool is_format_1 = GENERATE(false, true);
    const bool is_configured_again = GENERATE(false, true);
    const bool is_first_port_dead = GENERATE(false, true);
    CAPTURE(is_format_1, is_configured_again, is_first_port_dead);
    HeadNode& first = start(1, closed_settings());
    add(first, "red", "0x30", "a1-host,a2-host");
    first.order("drain", {{"link", "a3:3"}});
    stop_and_power_cycle();
    if (is_format_1) make_format_1();
    if (is_first_port_dead) lab.cut("head", 1);

    // The first table that a host gets must be the right one.
    lab.network.on_set([&](NodeId node, SmpAttribute attribute, std::uint32_t block) {
        if (node == lab.node("a1-host") && attribute == SmpAttribute::pkey_table && block == 0)
            CHECK(holds("a1-host", 0x8030));
    });
    HeadNode& second = start(3, is_configured_again ? closed_settings() : lab_settings({"updn"}));
    CHECK(holds("a3-host", 0x8020));
    CHECK(holds("a2-host", 0x8030));
    CHECK(second->status().steering->drained.size() == 1);
    for (const auto& host : {"a0-host", "a1-host", "a2-host", "a4-host"})
        CHECK(lab.network.forward(lab.node("a3"), lab.lid(host)) != 3);
    CHECK(second.log.count("of another subnet or out of date") == 0);

    second.order("partition", {{"action", "remove"}, {"name", "red"}, {"members", "a2-host"}});
    stop_and_power_cycle();
    if (is_first_port_dead) lab.restore("head", 1);
    lab.run_for(5s);
    for (const unsigned port : {1U, 3U}) {
        start(port);
        CHECK(holds("a1-host", 0x8030));
        CHECK_FALSE(holds("a2-host", 0x8030));
        stop_and_power_cycle();
    }
}

TEST_CASE_METHOD(SharedFolder, "a restart on the other port of a running subnet moves no route") {
    const std::string engine = GENERATE("updn", "lash");
    HeadNode& first = start(1, lab_settings({engine}));
    first.order("drain", {{"link", "a3:3"}, {"force", true}});
    first.order("undrain", {{"link", "a3:3"}});
    heads.clear();
    const auto before = lab.counters().lft_sets;
    const HeadNode& second = start(3, lab_settings({engine}));
    CHECK(lab.counters().lft_sets == before);
    CHECK(second.log.count("cannot be known") == 0);
}

TEST_CASE_METHOD(SharedFolder, "two subnets share a folder, also when their cables are swapped") {
    const bool is_format_1 = GENERATE(false, true);
    const bool keeps_running = GENERATE(false, true);
    CAPTURE(is_format_1, keeps_running);
    add(start(1, closed_settings()), "red", "0x30", "a1-host");
    add(start(2), "blue", "0x31", "b1-host");
    const auto check_apart = [&] {
        CHECK(holds("a3-host", 0x8020));
        CHECK(holds("a1-host", 0x8030));
        CHECK(holds("b1-host", 0x8031));
        for (auto& [port, head] : heads) CHECK(head->status().steering->partitions.size() == 1);
    };
    check_apart();
    stop_and_power_cycle();
    if (is_format_1) make_format_1();
    if (keeps_running) {
        start(1);
        start(2);
    }
    for (unsigned swap = 0; swap < 2; ++swap) {
        swap_cables();
        lab.run_for(30s);
        start(1);
        start(2);
        check_apart();
        stop_and_power_cycle();
    }
}

TEST_CASE_METHOD(SharedFolder, "a state of another subnet stays in force if there is no other, and is not lost") {
    add(start(1, closed_settings()), "red", "0x30", "a1-host");
    stop_and_power_cycle();
    swap_cables();
    lab.run_for(5s);
    HeadNode& moved = start(1);
    CHECK(moved.log.count("it stays in force as there is no other") == 1);
    CHECK(moved->status().settings->partitions->find(0x20));
    moved.order("partition", {{"action", "remove"}, {"name", "red"}});
    start(2);
    CHECK(holds("a1-host", 0x8030));
    CHECK(holds("a3-host", 0x8020));
}

TEST_CASE_METHOD(SharedFolder, "a manager that is moved to another subnet brings no orders into that one's") {
    const bool finds_master = GENERATE(true, false);
    Settings settings = lab_settings({"updn"});
    settings.manager_secret = "0123456789abcdef0123456789abcdef";
    ManagerHost& resident = lab.managers.emplace_back(lab.network, lab.clock, lab.port("backup", 2), settings);
    resident.start();
    lab.run_for(5s);
    add(start(1, settings), "red", "0x30", "a1-host");
    heads.clear();
    swap_cables();
    lab.run_for(5s);
    if (!finds_master) resident.kill();
    if (!finds_master) resident.start();

    settings.sm_priority = 9;
    HeadNode& moved = heads.try_emplace(1, lab, files, std::vector{1U}, settings).first->second;
    lab.run_for(20s);
    CHECK(moved.is_master());
    CHECK_FALSE(moved->status().settings->partitions->find(0x30));
    CHECK_FALSE(resident->status().settings->partitions->find(0x30));
    start(2);
    CHECK(holds("a1-host", 0x8030));
}

TEST_CASE_METHOD(SharedFolder, "a manager that returns on its host's other port leaves no absent one behind") {
    Settings settings = lab_settings({"updn"});
    settings.manager_secret = "0123456789abcdef0123456789abcdef";
    settings.sm_priority = 9;
    start(1, settings);
    ManagerHost& standby = lab.managers.emplace_back(lab.network, lab.clock, lab.port("backup", 1), settings);
    standby.settings.sm_priority = 1;
    standby.start();
    lab.run_for(5s);
    const std::string list = Codec<ManagerRecords>::file_name(lab.as_built[standby.port].guid);
    REQUIRE_THAT(standby.store.files.at(list), contains("head port 1"));
    heads.clear();
    heads.try_emplace(3, lab, files, std::vector{3U}, settings);
    lab.run_for(20s);
    CHECK_THAT(standby.store.files.at(list), contains("head port 3") && !contains("head port 1"));
}

TEST_CASE_METHOD(SharedFolder, "of the copies that an earlier release made, only the last counts") {
    HeadNode& first = start(1);
    add(first, "red", "0x30", "a1-host");
    const auto earlier = files.files;
    add(first, "blue", "0x31", "a2-host");
    first.order("partition", {{"action", "remove"}, {"name", "red"}});
    stop_and_power_cycle();
    const std::string ending = fmt::format("{:016x}.json", guid(1));
    for (const auto& [name, text] : earlier)
        if (name.ends_with(ending))
            files.files[fmt::format("{}{:016x}.json", name.substr(0, name.size() - ending.size()), guid(3))] = text;
    make_format_1();
    files.files[choice_file_name(guid(3))] = "1\n";
    files.files[choice_file_name(guid(1))] = "2\n";

    const unsigned port = GENERATE(1U, 3U);
    for (const unsigned next : {port, 4 - port, port}) {
        start(next);
        CHECK(holds("a2-host", 0x8031));
        CHECK_FALSE(holds("a1-host", 0x8030));
        stop_and_power_cycle();
    }
}

TEST_CASE_METHOD(SharedFolder, "a damaged state of another port is reported, and stays as it is") {
    add(start(1), "red", "0x30", "a1-host");
    stop_and_power_cycle();
    const std::string name = fmt::format("weft-steering-{:016x}.json", guid(1));
    files.files.at(name) = "{";
    CHECK(start(3).log.count("a stored state of this subnet is not used: " + name) == 1);
    CHECK(start(2).log.count("is not used") == 0);
    CHECK(files.files.at(name) == "{");
}

TEST_CASE("a subnet is known by most of its switches, or else by most of its hosts") {
    using Match = SubnetRecord::Match;
    const SubnetRecord record{{1, 2, 3, 4}, {11, 12, 13, 14}};
    CHECK(record.match({{2}, {}}) == Match::by_switches);
    CHECK(record.match({{1, 2, 3, 5, 6, 7, 8}, {21}}) == Match::by_switches);
    CHECK(record.match({{5, 6}, {11, 12, 13}}) == Match::by_hosts);
    CHECK(record.match({{4, 5, 6}, {14, 21, 22}}) == Match::none);
    CHECK(record.match({}) == Match::none);
}

}  // namespace
}  // namespace weft
