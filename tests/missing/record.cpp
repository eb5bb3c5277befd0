// The rules of the record, on fabrics that are written out by hand or drawn at random.
#include <random>

#include "model/dismissals.hpp"
#include "model/hardware_limits.hpp"
#include "model/hardware_update.hpp"
#include "model/missing.hpp"
#include "state/codec.hpp"
#include "tests/missing/common.hpp"
#include "topology/topology.hpp"

using namespace weft;

namespace {

/// Cables such as "A:1-b:1". A capital stands for a switch. What follows a dot changes the GUID, but not the name.
Fabric cabled(const std::string& cables) {
    Fabric fabric;
    const auto port_of = [&](std::string_view end) {
        const std::string_view word = split(end, ":").front();
        const Guid guid = std::hash<std::string_view>{}(word) & ~Guid{0xff};
        if (fabric.find(guid) == kNoNode) {
            Attribute info;
            info.set_wide(IB_NODE_GUID_F, guid);
            info.set(IB_NODE_TYPE_F, std::isupper(word[0]) ? 2 : 1);
            info.set(IB_NODE_NPORTS_F, 254);
            fabric[fabric.add(info)].description = split(word, ".").front();
        }
        const PortRef port{fabric.find(guid), static_cast<std::uint8_t>(*parse_number(split(end, ":").back()))};
        fabric[port].guid = guid + port.number;
        return port;
    };
    for (const std::string_view cable : split(cables)) {
        const PortRef near = port_of(split(cable, "-").front());
        fabric.link(near, port_of(split(cable, "-").back()));
    }
    return fabric;
}

struct Looks {
    /// Returns what is missing then.
    Texts at(const std::string& cables, std::chrono::seconds later = 2min) {
        const Fabric fabric = cabled(cables);
        now += later;
        HardwareUpdate update = next_hardware(record, fabric, now);
        record = std::move(update.hardware);
        replaced = update.replacements.size();
        REQUIRE(is_in_step(record, fabric));
        REQUIRE(Codec<Hardware>::decode({"record", Codec<Hardware>::encode(record)}) == record);
        Texts all;
        for (const Missing& missing : find_missing(record)) {
            all.push_back(missing.kind == Missing::Kind::cable ? "cable" : missing.name);
            if (!missing.behind.empty()) all.back() += fmt::format("+{}", missing.behind.size());
        }
        return all;
    }

    Hardware record;
    WallTime now;
    std::size_t replaced = 0;
};

}  // namespace

TEST_CASE("a cable or host that has been moved is not missing") {
    Looks looks;
    looks.at("A:1-m:1 A:2-B:1 A:3-B:2 A:4-C:1 B:3-h:1 B:4-g:1");
    CHECK(looks.at("A:1-m:1 A:2-B:1 A:4-C:1 B:4-g:1") == Texts{"cable", "h"});
    CHECK(looks.at("A:1-m:1 A:2-B:1 A:8-B:8 A:4-C:1 C:2-h:1 B:4-g:1").empty());
    CHECK(looks.at("A:1-m:1 A:2-B:1 A:8-C:8 A:4-C:1 C:2-h:1 B:4-g:2").empty());
    CHECK(looks.replaced == 0);
}

TEST_CASE("a known host in a dead one's place does not replace it") {
    Looks looks;
    looks.at("A:1-m:1 A:2-h:1 A:3-g:1");
    CHECK(looks.at("A:1-m:1 A:2-g:1") == Texts{"h"});
    CHECK(looks.at("A:1-m:1 A:2-g:1 A:9-h.new:1").empty());
    CHECK(looks.replaced == 1);
}

TEST_CASE("a host cannot pass for the replacement of a dead one by taking its name") {
    Looks looks;
    looks.at("A:1-m:1 A:2-h:1 A:3-evil:1");
    CHECK(looks.at("A:1-m:1 A:3-h.1:1") == Texts{"h"});
    CHECK(looks.at("A:1-m:1 A:3-h.2:1") == Texts{"h"});
}

TEST_CASE("a leaf that is added does not replace one that is dead, but a spine between the same leaves does") {
    const std::string rest = "A:1-m:1 A:2-S:1 B:2-S:2 ";
    Looks looks;
    looks.at(rest + "A:3-T:1 B:3-T:2 S:3-L:1 L:2-h:1");
    CHECK(looks.at(rest + "S:4-M:1 M:2-g:1") == Texts{"L+1", "T"});
    CHECK(looks.at(rest + "S:4-M:1 M:2-g:1 A:7-U:5 B:7-U:6") == Texts{"L+1"});
}

TEST_CASE("a switch is replaced by one that took its cables while it still ran") {
    Looks looks;
    looks.at("A:1-m:1 A:2-O:1 A:3-B:1 B:2-O:2");
    CHECK(looks.at("A:1-m:1 A:2-N:1 A:3-B:1 B:2-O:2").empty());
    CHECK(looks.at("A:1-m:1 A:2-N:1 A:3-B:1 B:2-N:2").empty());
    CHECK(looks.replaced == 1);
}

TEST_CASE("a whole rack is replaced, and a host of it that has not come back stays missing") {
    Looks looks;
    looks.at("A:1-m:1 A:2-S:1 S:2-L:1 L:2-h:1 L:3-g:1");
    CHECK(looks.at("A:1-m:1") == Texts{"S+3"});
    CHECK(looks.at("A:1-m:1 A:2-T:1 T:2-M:1 M:2-x:1") == Texts{"g"});
    CHECK(looks.replaced == 3);
}

TEST_CASE("a host that died long before its switch is no consequence of that") {
    Looks looks;
    looks.at("A:1-m:1 A:2-L:1 L:2-h:1 L:3-g:1 L:4-f:1");
    looks.at("A:1-m:1 A:2-L:1 L:3-g:1 L:4-f:1");
    looks.at("A:1-m:1 A:2-L:1 L:4-f:1");
    CHECK(looks.at("A:1-m:1", 2s) == Texts{"L+2", "h"});
}

TEST_CASE("a host that shows new GUIDs, or plays switches with hosts, leaves nothing behind") {
    Looks looks;
    looks.at("A:1-m:1 A:2-evil:1 A:3-dead:1");
    for (int round = 0; round < 12; ++round) {
        const std::string shown =
            round % 3 == 0 ? fmt::format("A:2-e{}:1", round) : fmt::format("A:2-E{0}:1 E{0}:{0}0-f{0}:1", round);
        looks.at("A:1-m:1 " + shown);
    }
    CHECK(looks.at("A:1-m:1 A:2-evil:1") == Texts{"dead"});
    CHECK(looks.record.nodes.size() == 4);
}

TEST_CASE("a host that fills the record with devices that it has made up hides no real loss", "[long]") {
    Looks looks;
    looks.at("A:1-m:1 A:2-S:1 A:3-L:1 L:2-h:1 A:4-EVIL:1");
    Fabric fabric = cabled("A:1-m:1 A:4-EVIL:1");
    fabric.local = {1, 1};
    const bool is_chain = GENERATE(false, true);
    Place last{fabric[2].guid, 2};
    for (Guid guid = 1; guid <= kMostMissingNodes + 10; ++guid) {
        looks.record.nodes[guid] = {"fake", NodeType::switch_node, WallTime{}};
        if (is_chain) looks.record.cables[{guid, 1}] = {std::exchange(last, {guid, 2}), WallTime{}};
    }
    const Hardware record = next_hardware(looks.record, fabric, looks.now).hardware;
    CHECK(is_full(record));
    CHECK(record.nodes.size() == fabric.nodes.size() + kMostMissingNodes);
    CHECK(std::ranges::count_if(record.nodes, [](const auto& node) { return node.second.name != "fake"; }) == 6);
}

TEST_CASE("an old dismissal does not hide a new loss, whatever the clock does") {
    Looks looks;
    looks.at("A:1-m:1 A:2-h:1");
    looks.at("A:1-m:1");
    const Place host = find_missing(looks.record).at(0).place;
    const Hardware stale = without(looks.record, {host}, looks.now + 1h);
    looks.record = stale;
    looks.at("A:1-m:1 A:2-h:1");
    CHECK(looks.at("A:1-m:1") == Texts{"h"});
    const auto record = std::make_shared<const Hardware>(looks.record);
    CHECK(with_dismissals(record, stale.dismissed) == record);
    CHECK(find_missing(*with_dismissals(record, without(*record, {host}, looks.now).dismissed)).empty());
}

TEST_CASE("whatever is cabled, the record is sound, loses no node unexplained, and tells each lost node once") {
    std::mt19937 random(GENERATE(1, 2, 3));
    const Texts names{"A", "B", "C", "C.2", "D", "E", "a", "b", "b.2", "c", "d"};
    Looks looks;
    for (int round = 0; round < 100; ++round) {
        std::set<std::string> ends;
        std::string cables;
        for (unsigned i = random() % 12; i > 0; --i) {
            std::array<std::string, 2> pair;
            for (std::string& end : pair) end = names[random() % names.size()] + ':';
            for (std::string& end : pair) end += std::to_string(1 + random() % 3);
            if (ends.insert(pair[0]).second && ends.insert(pair[1]).second) cables += pair[0] + '-' + pair[1] + ' ';
        }
        CAPTURE(round, cables);
        const Hardware before = looks.record;
        looks.at(cables);
        const auto is_kept = [&](const auto& node) { return looks.record.nodes.contains(node.first); };
        CHECK((looks.replaced > 0 || std::ranges::all_of(before.nodes, is_kept)));
        std::size_t told = 0;
        for (const Missing& missing : find_missing(looks.record))
            told += (missing.kind != Missing::Kind::cable) + missing.behind.size();
        CHECK(told == looks.record.nodes.size() - cabled(cables).nodes.size());
        if (round % 10 == 0) looks.record = {};
    }
}

TEST_CASE("a damaged record is refused with its cause") {
    const auto decode = [](const std::string& cables) {
        return Codec<Hardware>::decode({"file", R"({"format":1,"lost_managers":[],"nodes":[{"guid":"0x2","name":"b"},)"
                                                R"({"guid":"0x1","name":"a\u001b","cables":")" +
                                                    cables + "\"}]}"});
    };
    CHECK(decode("1:2:1").nodes.at(1).name == "a\\x1b");
    CHECK_THROWS_WITH(decode("1:3:1"), contains("not listed"));
    CHECK_THROWS_WITH(decode("1:2:1 2:2:1"), contains("two cables"));
    CHECK_THROWS_WITH(decode("1:2"), contains("cut short"));
    CHECK_THROWS_WITH(decode("256:2:1"), contains("out of range"));
}

TEST_CASE("the cost of the record for 11,664 hosts", "[.][cost]") {
    Fabric fabric = load_topology("fat-tree3:radix=36");
    const auto timed = [](const char* what, const auto& work) {
        const auto start = std::chrono::steady_clock::now();
        work();
        fmt::print("{}: {:.1f} ms\n", what, in_milliseconds(std::chrono::steady_clock::now() - start));
    };
    Hardware record = next_hardware(Hardware{}, fabric, {}).hardware;
    timed("a look without news", [&] { CHECK(is_in_step(record, fabric)); });
    fabric.unlink(fabric.local);
    timed("a look with a lost cable", [&] { record = next_hardware(record, fabric, {}).hardware; });
    timed("the list", [&] { CHECK(find_missing(record).size() == 1); });
    timed("forget", [&] { CHECK(without(record, {}, {}).nodes.size() == fabric.nodes.size()); });
    timed("encoding", [&] { fmt::print("{} bytes\n", Codec<Hardware>::encode(record).size()); });
}
