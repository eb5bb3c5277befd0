// Slurm's topology files and lists of hosts.
#include <yaml-cpp/yaml.h>

#include <random>

#include "tests/jobs/sites.hpp"

namespace weft {
namespace {

std::string exported(Desk& desk, Json request = Json::object()) {
    request["format"] = "slurm";
    return desk.ask("export", request).at("text");
}

TEST_CASE("a compressed list expands to the same names in the same order") {
    CHECK(compress_hostlist({"n08", "n09", "n10", "n9", "n10", "n3", "login", "r1-ib", "r2-ib", "a1b1", "a1b2"}) ==
          "n[08-10,9-10,3],login,r1-ib,r2-ib,a1b[1-2]");
    CHECK(compress_hostlist({"n99", "n100", "n0101", "7", "8"}) == "n[99-100,0101],7,8");
    std::mt19937 random(1);
    const Names stems{"n", "n0", "r1c", "", "n-", "n1234567890123456789"};
    for (unsigned round = 0; round < 300; ++round) {
        Names names;
        for (unsigned run = random() % 6; run > 0; --run) {
            const std::string& stem = stems[random() % stems.size()];
            const unsigned width = 1 + random() % 4;
            const char* suffix = random() % 4 == 0 ? "-ib" : "";
            const unsigned first = random() % 2 == 0 ? random() % 12 : 95 + random() % 10;
            for (unsigned number = first, last = first + random() % 8; number <= last; ++number)
                names.push_back(fmt::format("{}{:0{}}{}", stem, number, width, suffix));
        }
        REQUIRE(expand_hostlist(compress_hostlist(names)) == names);
    }
}

/// Islands a and b of two leaves each, whose hosts are numbered across the islands, and storage on the core.
Fabric island_fabric() {
    FabricBuilder builder;
    const NodeId core = builder.add_switch("core");
    builder.connect(core, builder.add_host("storage"));
    for (const unsigned island : {0, 1}) {
        const std::string name = island == 0 ? "a" : "b";
        const NodeId spine = builder.add_switch(name);
        builder.connect(spine, core);
        for (const unsigned number : {1, 2}) {
            const NodeId leaf = builder.add_switch(name + std::to_string(number));
            builder.connect(leaf, spine);
            for (unsigned i = 0; i < 5; ++i)
                builder.connect(leaf, builder.add_host(fmt::format("n{:02}", 10 * (number - 1) + 5 * island + i)));
        }
    }
    return builder.finish();
}

TEST_CASE("Slurm gets islands as groups, and their blocks side by side") {
    Desk desk(island_fabric(), lab_settings({"auto"}));
    CHECK_THAT(exported(desk), contains("SwitchName=a2 Nodes=n[10-14]\n") &&
                                   contains("SwitchName=hops2-0 Switches=a[1-2]\nSwitchName=hops2-1 Switches=b[1-2]\n"
                                            "SwitchName=fabric Switches=core,hops2-[0-1]\n"));
    CHECK_THAT(
        exported(desk, {{"block", true}}),
        contains("topology/block") && contains("BlockName=block0 Nodes=n[00-04]\nBlockName=block1 Nodes=n[10-14]\n"
                                               "BlockName=block2 Nodes=n[05-09]\nBlockName=block3 Nodes=n[15-19]\n"
                                               "BlockName=block4 Nodes=storage\nBlockSizes=1,2,4\n"));
    CHECK_THAT(exported(desk, {{"block_size", "2"}}), contains("Nodes=n[00-01]\nBlockName=block1 Nodes=n[02-04]\n"));
    CHECK_THAT(desk.says("export", {{"format", "slurm"}, {"block_size", "22"}}), contains("larger than the fabric"));
    CHECK_THAT(desk.says("export", {{"format", "slurm"}, {"block_size", "0"}}), contains("block_size"));
}

TEST_CASE("topology.yaml has each host once in the tree and in the blocks, and no block is too small") {
    Desk desk(island_fabric(), lab_settings({"auto"}));
    const Names all = expand_hostlist("n[00-19],storage");
    for (unsigned size = 1; size <= all.size(); ++size) {
        const YAML::Node file =
            YAML::Load(exported(desk, {{"yaml", true}, {"block", size % 2 == 0}, {"block_size", size}}));
        CHECK(file[0]["cluster_default"].as<bool>() == (size % 2 != 0));
        CHECK(file[1]["cluster_default"].as<bool>() == (size % 2 == 0));
        CHECK(file[1]["block"]["block_sizes"][0].as<unsigned>() == size);
        for (const YAML::Node& list : {file[0]["tree"]["switches"], file[1]["block"]["blocks"]}) {
            Names hosts;
            for (const YAML::Node& item : list) {
                const Names own = expand_hostlist(item["nodes"].as<std::string>(""));
                CHECK((!item["block"] || own.size() >= size));
                hosts.insert(hosts.end(), own.begin(), own.end());
            }
            std::ranges::sort(hosts);
            CHECK(hosts == all);
        }
    }
}

TEST_CASE("a dead host, rail or leaf keeps its place in Slurm's files") {
    Desk desk(railed_fabric(), lab_settings({"auto"}));
    const auto leaves = [&] {
        const TextFile file{"", exported(desk) + exported(desk, {{"block", true}})};
        std::set<std::string> lines;
        for (const Line& line : file.lines_without_comments())
            if (const std::size_t at = line.text.find(" Nodes="); at != std::string::npos)
                lines.emplace(line.text.substr(line.text.starts_with("Block") ? at : 0));
        return lines;
    };
    const std::set<std::string> whole = leaves();
    REQUIRE(whole.contains("SwitchName=r0b Nodes=gpu[3-5]"));
    desk.lab.network.cut(adapter_of(desk.lab.fabric(), "gpu0", 0));
    for (const unsigned rail : {0, 1, 2}) desk.lab.network.cut(adapter_of(desk.lab.fabric(), "gpu1", rail));
    desk.lab.network.power_off(desk.lab.node("r0b"));
    desk.lab.run_until_quiet();
    CHECK(leaves() == whole);
    CHECK_THAT(exported(desk), contains("last seen: gpu1\n"));
    desk.ask("forget", {{"all", true}});
    CHECK_THAT(exported(desk), !contains("gpu1") && !contains("r0b"));
}

}  // namespace
}  // namespace weft
