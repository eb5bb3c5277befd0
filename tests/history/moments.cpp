#include "history/compression.hpp"
#include "history/moment_log.hpp"
#include "history/status_image.hpp"
#include "tests/history/diary.hpp"
#include "tests/history/recording/recording.hpp"
#include "tests/operations/desk.hpp"

namespace weft {
namespace {

/// What the reports say of a Status, without what is of the asking and not of the fabric.
Json all_reports(Status status) {
    status.history = nullptr;
    status.is_past = false;
    const Fabric& fabric = status.snapshot->fabric();
    std::vector<std::string> hosts;
    for (const Node& node : fabric.nodes)
        if (!node.is_switch()) hosts.push_back(guid_text(node.guid));
    const PortRef first_switch = fabric[fabric.local].peer;
    const Json operands{{"from", hosts.front()},
                        {"to", hosts.back()},
                        {"hosts", join(hosts, ",")},
                        {"link", guid_text(fabric[first_switch.node].guid)}};
    Json all;
    for (const char* name : {"status", "nodes", "links", "errors", "path", "who-uses", "contention", "map", "shape",
                             "drains", "managers", "missing"}) {
        Json request = operands;
        request["command"] = name;
        all[name] = Json::parse(control::answer(request.dump(), status).line);
    }
    // A port's time between two readings is kept in milliseconds.
    for (Json& link : all["links"]["result"]["links"])
        for (Json& load : link["load"])
            if (load.is_number()) load = std::lround(load.get<double>() * 1001);
    // These move between records.
    for (const char* key : {"time", "swept", "sweeps", "last_sweep_ms", "smps", "version"})
        for (const char* name : {"status", "map"}) all[name]["result"].erase(key);
    return all;
}

void check_same_devices(const Fabric& past, const Fabric& held) {
    for (const Node& node : past.nodes) {
        const Node& device = held[held.find(node.guid)];
        if (node.is_switch()) CHECK(*node.likely_lft() == *device.likely_lft());
        for (unsigned number = 0; number <= node.port_count(); ++number)
            CHECK(node.ports[number].state() == device.ports[number].state());
    }
}

PortRef trunk_of(const Fabric& fabric, std::size_t index) {
    for (const NodeId id : fabric.node_ids())
        for (const PortRef port : fabric.linked_ports(id))
            if (fabric.is_trunk(port) && index-- == 0) return port;
    return {};
}

}  // namespace

TEST_CASE("each report says of a past moment what it said then") {
    const auto [topology, engine] =
        GENERATE(table<std::string, std::string>({{"fat-tree:leaves=3,spines=3,hosts=2,adaptive=1,vports=1", "ftree"},
                                                  {"torus:size=3x3,hosts=1", "torus-2QoS"}}));
    Lab lab(topology);
    Settings settings = counting_settings({engine, "dfsssp"});
    settings.adaptive_routing = engine == "ftree";
    settings.virtual_ports = true;
    settings.qos = true;
    ManagerHost& sm = lab.add_manager("", settings);
    Recording recording(sm, lab.clock);
    sm.start();
    lab.network.conditions().load = 0.4;
    std::vector<Status> told;
    const auto remember = [&] {
        lab.run_for(21s);
        lab.run_until_quiet();
        told.push_back(recording.status());
        lab.run_for(1s);
    };
    remember();
    lab.network.set_error_rate(trunk_of(lab.as_built, 1), 2);
    lab.network.cut(trunk_of(lab.as_built, 0));
    remember();
    sm.stop();
    lab.network.cut(lab.as_built.linked_ports(lab.as_built.nodes.size() - 1).front());
    sm.start();
    remember();
    lab.restore(trunk_of(lab.as_built, 0));
    remember();

    for (const Status& then : told) {
        const Status past = recording.reader().at(then.time, recording.status()).value();
        CHECK(past.is_past);
        const Json expected = all_reports(then);
        CHECK(Json::diff(expected, all_reports(past)).dump() == "[]");
        for (const char* name : {"path", "who-uses", "contention", "errors"}) CHECK(expected[name].contains("result"));
        CHECK(past.snapshot->tables()->uses_lanes() == (engine != "ftree"));
        check_same_devices(past.snapshot->fabric(), then.snapshot->fabric());
    }
    CHECK(all_reports(told[0])["links"] != all_reports(told[1])["links"]);
}

TEST_CASE("a moment shares the ports that have not changed with the one that was read before") {
    Desk desk(kTree);
    Recording recording(desk.sm, desk.lab.clock);
    std::vector<Status> told;
    const auto remember = [&] {
        desk.lab.run_for(21s);
        desk.lab.run_until_quiet();
        told.push_back(recording.status());
        desk.lab.run_for(1s);
    };
    remember();
    desk.lab.cut("leaf1", 4);
    remember();
    // The nodes after this one get other ids.
    desk.lab.cut("node1", 1);
    remember();

    std::vector<std::shared_ptr<const Snapshot>> read;
    for (const unsigned index : {0, 1, 2, 0, 2, 1}) {
        read.push_back(recording.reader().subnet_at(told[index].time, told.back()).value().snapshot);
        check_same_devices(read.back()->fabric(), told[index].snapshot->fabric());
    }
    const auto ports_of = [&](unsigned index, const char* name) {
        const Fabric& fabric = read[index]->fabric();
        return fabric[fabric.find(desk.lab.fabric()[desk.lab.node(name)].guid)].ports.begin();
    };
    CHECK(ports_of(0, "node7") == ports_of(1, "node7"));
    CHECK(ports_of(0, "leaf1") != ports_of(1, "leaf1"));
    const Status whole = recording.reader().at(told[1].time, told.back()).value();
    const auto missing = [](const Status& status) { return control::answer(R"({"command":"missing"})", status).line; };
    CHECK_THAT(missing(told[1]), contains("leaf1 port 4"));
    CHECK(missing(whole) == missing(told[1]));
}

TEST_CASE("a change has the fabric from after it, and the millisecond before has the routes from before the repair") {
    Desk desk(kTree);
    Recording recording(desk.sm, desk.lab.clock);
    const Fabric before = desk.lab.fabric();
    const PortRef cable = trunk_of(before, 0);
    desk.lab.run_for(5min);
    const WallTime cut = desk.lab.clock.date();
    desk.lab.network.cut(cable);
    desk.lab.run_for(5min);

    const std::vector<WallTime> changes = recording.reader().changes({cut - 4min, WallTime::max()});
    REQUIRE(!changes.empty());
    CHECK(changes.front() >= cut);
    CHECK(changes.back() < cut + 1min);
    const auto check = [&](WallTime moment, const Fabric& devices) {
        const Status past = recording.reader().at(moment, recording.status()).value();
        const Fabric& fabric = past.snapshot->fabric();
        const PortRef port = fabric.port_at(before.place(cable));
        CHECK(!fabric[port].peer == !devices[cable].peer);
        for (const PortRef end : fabric.end_ports())
            CHECK(fabric[port.node].lft->at(fabric[end].lid()) == devices[cable.node].lft->at(fabric[end].lid()));
    };
    check(changes.back(), desk.lab.fabric());
    check(changes.front() - 1ms, before);
    CHECK(*before[cable.node].lft != *desk.lab.fabric()[cable.node].lft);
}

TEST_CASE("a standby records what it sees") {
    Desk desk(kTree);
    ManagerHost& standby = desk.lab.add_manager("node5");
    Recording recording(standby, desk.lab.clock);
    standby.start();
    desk.lab.run_until_quiet();
    const Status past = recording.reader().at(desk.lab.clock.date(), recording.status()).value();
    CHECK(past.state == SmState::standby);
    CHECK(past.snapshot->fabric().nodes.size() == desk.lab.fabric().nodes.size());
}

TEST_CASE("no M_Key reaches the history") {
    const std::string key = "KeyOfAll";
    Settings settings = lab_settings();
    settings.m_key = 0x4b65794f66416c6c;
    Desk desk(kTree, settings);
    Status status = desk.sm->status();
    // Devices may show their key in PortInfo.
    Fabric fabric = status.snapshot->fabric();
    REQUIRE(fabric[fabric.local].m_key != 0);
    for (const PortRef port : fabric.end_ports()) fabric[port].info.set_wide(IB_PORT_MKEY_F, settings.m_key);
    status.snapshot = std::make_shared<const Snapshot>(std::move(fabric), status.snapshot->tables());
    Diary diary;
    diary.status = status;
    diary.record();

    const history::Database database = history::open_for_reading(diary.options.path);
    history::Sql row(database, "SELECT data FROM moments");
    REQUIRE(row.next());
    const Bytes plain = history::decompress(row.blob(0));
    const auto holds = [&](const Bytes& wanted) {
        return std::search(plain.begin(), plain.end(), wanted.begin(), wanted.end()) != plain.end();
    };
    CHECK(holds({'l', 'e', 'a', 'f', '1'}));
    CHECK(!holds({key.begin(), key.end()}));
    CHECK(!holds({key.rbegin(), key.rend()}));
    CHECK(!holds(history::packed(settings.m_key)));
}

TEST_CASE("a repair and a restart store what has changed, and not the fabric again") {
    Desk desk(kSmallTree);
    Recording recording(desk.sm, desk.lab.clock);
    desk.lab.network.cut(trunk_of(desk.lab.as_built, 0));
    desk.lab.run_until_quiet();
    desk.sm.stop();
    desk.sm.start();
    desk.lab.run_until_quiet();
    recording.status();
    const history::Database database = history::open_for_reading(recording.path());
    std::vector<std::size_t> sizes;
    for (history::Sql rows(database, "SELECT data FROM moments ORDER BY id"); rows.next();)
        sizes.push_back(history::decompress(rows.blob(0)).size());
    REQUIRE(sizes.size() > 3);
    CHECK(sizes[1] < sizes[0] / 5);
    // After a restart, less is known of the ports at first.
    CHECK(*std::max_element(sizes.begin() + 1, sizes.end()) < sizes[0] / 2);
}

TEST_CASE("any edits of an image lead to the same parts when they are applied") {
    std::mt19937 random(7);
    history::Image written;
    history::Image read;
    for (int round = 0; round < 200; ++round) {
        const history::PartKey key{history::Part::lft, random() % 4};
        const history::PartBytes old = written.find(key.first, key.second);
        Bytes bytes = old ? *old : Bytes{};
        if (random() % 3 == 0) bytes.resize(random() % 9000, random());
        for (unsigned left = random() % 40; left > 0 && !bytes.empty(); --left)
            bytes[random() % bytes.size()] = random();
        written.put(key, random() % 10 == 0 ? nullptr : std::make_shared<const Bytes>(bytes));
        const history::Image earlier = read;
        const Bytes earlier_bytes = earlier.whole();
        read.apply(written.take_edits());
        REQUIRE((read.whole() == written.whole()));
        REQUIRE((earlier.whole() == earlier_bytes));
    }
}

TEST_CASE("a moment whose bytes have been changed is refused, or can be reported on") {
    Settings settings = counting_settings();
    settings.adaptive_routing = true;
    settings.virtual_ports = true;
    Desk desk("fat-tree:leaves=2,spines=2,hosts=1,adaptive=1,vports=1", settings);
    const Status live = desk.sm->status();
    history::Image image;
    history::put_status(image, live, nullptr);
    history::put_figures(image, live);
    const Bytes whole = image.whole();
    std::mt19937 random(3);
    int refused = 0;
    constexpr int kTries = 300;
    for (int i = 0; i < kTries; ++i) {
        Bytes bytes = whole;
        bytes[random() % bytes.size()] = random();
        try {
            history::Image changed;
            changed.apply(bytes);
            Status status = history::status_in(changed, {});
            status.settings = live.settings;
            for (const char* name : {"status", "links", "map", "shape", "doctor"})
                control::answer(Json{{"command", name}}.dump(), status);
        } catch (const Error&) {
            ++refused;
        }
    }
    CHECK(refused > 0);
    CHECK(refused < kTries);
}

}  // namespace weft
