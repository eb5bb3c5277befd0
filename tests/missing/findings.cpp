// The expected cabling, and the codes of doctor's findings.
#include "reports/findings.hpp"

#include "base/temporary_directory.hpp"
#include "config/configuration.hpp"
#include "tests/missing/common.hpp"
#include "topology/topology.hpp"

using namespace weft;

TEST_CASE("doctor shows how the cabling differs from what is expected, and each loss once") {
    Settings settings = lab_settings();
    settings.expected_fabric = std::make_shared<const Fabric>(load_topology(kTree));
    Lab lab(kTree);
    lab.cut("leaf2", 4);
    ManagerHost& sm = lab.bring_up(settings);
    REQUIRE(codes_at(sm) == Texts{"expected_missing"});
    CHECK(warnings_at(sm)[0]["problem"] == "leaf2 port 4 <-> spine0 port 3 is expected, and not there");

    switch_off(lab, "leaf3");
    CHECK(codes_at(sm) == Texts{"switch_missing", "expected_missing"});
    lab.restore("leaf2", 4);
    switch_on(lab, "leaf3");
    CHECK(codes_at(sm).empty());

    lab.network.plug(lab.port("leaf1", 1), lab.port("node4", 1));
    lab.network.plug(lab.port("leaf1", 2), lab.port("node3", 1));
    settle(lab);
    CHECK(codes_at(sm) == Texts{"expected_miscabled", "expected_miscabled"});
}

TEST_CASE("doctor shows links that are not expected, or slower than expected") {
    Settings settings = lab_settings();
    Fabric expected = load_topology(kTree);
    expected.unlink(expected.local);
    settings.expected_fabric = std::make_shared<const Fabric>(std::move(expected));
    Desk desk(kEdrTree, settings);
    const std::vector<Json> findings = warnings_at(desk.sm);
    REQUIRE(findings.size() == 18);
    CHECK(findings[0]["code"] == "expected_extra");
    CHECK_THAT(findings[1]["problem"], contains("runs at 4xEDR") && contains("4xHDR"));
    CHECK(findings[17]["code"] == "expected_slow");
    CHECK(findings[17]["problem"] == "3 more links are slow by expected_topology");
}

TEST_CASE("a bad file of expected cabling is named with its line, and costs a running manager nothing") {
    const TemporaryDirectory folder;
    const std::string path = folder.path() + "/site.yaml";
    const std::string file = folder.write("opensm.conf", "expected_topology " + path + "\n");
    const config::CommandLine line = config::parse_command_line({"-F", file});
    folder.write("site.yaml", "switches: [a]\nhosts: [b]\nlinks:\n  - [a, b]\n");
    const config::Configuration good = config::load(line, {});
    REQUIRE(good.settings.expected_fabric);
    CHECK(good.settings.expected_fabric->nodes.size() == 2);

    folder.write("site.yaml", "switches: [a]\nhosts: [b]\nlinks:\n  - [a, nobody]\n");
    const config::Configuration reloaded = config::reload(line, good.settings, {});
    CHECK(reloaded.settings.expected_fabric == good.settings.expected_fabric);
    CHECK_THAT(join(reloaded.warnings, "\n"),
               contains("site.yaml:4") && contains("nobody") && contains("stays expected"));
    const config::Configuration started = config::load(line, {});
    CHECK(!started.settings.expected_fabric);
    CHECK_THAT(join(started.warnings, "\n"), contains("site.yaml:4") && contains("does not compare"));
}

TEST_CASE("a file of expected cabling that has something twice is refused with its line") {
    const auto [name, text, complaint] = GENERATE(table<std::string, std::string, std::string>(
        {{"site.yaml", "switches: [a]\nhosts:\n  - b\n  - b\n", "site.yaml:4: two devices are named 'b'"},
         {"site.yaml", "switches:\n  - {name: a, guid: 0x10}\n  - {name: b, guid: 0x10}\n",
          "site.yaml:3: node GUID 0x0000000000000010 already belongs to a"},
         {"site.yaml", "switches: [a, b]\nlinks:\n  - [a:1, b:1]\n  - [a:1, b:2]\n",
          "site.yaml:4: a port 1 is already cabled to b port 1"},
         {"site.ibnd",
          "Switch 4 \"S-0000000000000010\"\n\nSwitch 4 \"S-0000000000000010\"\n\nSwitch 4 \"S-0000000000000020\"\n",
          "site.ibnd:3: 'S-0000000000000010' already has a record on line 1"}}));
    const TemporaryDirectory folder;
    const std::string file = folder.write("opensm.conf", "expected_topology " + folder.write(name, text) + "\n");
    const config::Configuration started = config::load(config::parse_command_line({"-F", file}), {});
    CHECK(!started.settings.expected_fabric);
    CHECK_THAT(join(started.warnings, "\n"), contains(complaint) && contains("does not compare"));
}

TEST_CASE("a host's description changes neither the code nor the GUIDs of a problem") {
    Fabric fabric = load_topology(kTree);
    const NodeId host = Lab(kTree).node("node4");
    fabric[host].description =
        GENERATE("node4 cannot store the state: spine0", "node4 somebody else has changed leaf2");
    Desk desk(std::move(fabric));
    desk.lab.behaviour("node4").silent = true;
    desk.ask("sweep");
    REQUIRE(codes_at(desk.sm) == Texts{"device_silent"});
    CHECK(warnings_at(desk.sm)[0]["guids"] ==
          Json::array({guid_text(guid_of(desk.lab, "node4")), guid_text(guid_of(desk.lab, "leaf1"))}));
}

TEST_CASE("the manual lists just the codes that doctor has") {
    const TextFile manual = read_text_file(WEFT_SOURCE_DIR "/docs/monitoring.md", kMebibyte);
    std::set<std::string_view> listed;
    bool is_in_section = false;
    for (const Line& line : manual.lines()) {
        if (line.text.starts_with("#")) is_in_section = line.text == "## The codes of `doctor`";
        if (!is_in_section || !line.text.starts_with("| `")) continue;
        for (const std::string_view code : split(split(line.text, "|").front(), " ,`")) listed.insert(code);
    }
    const std::vector<std::string_view> codes = split(kFindingCodes);
    CHECK(listed == std::set(codes.begin(), codes.end()));
}
