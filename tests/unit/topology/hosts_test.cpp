#include "model/hosts.hpp"

#include "base/text.hpp"
#include "model/lookup.hpp"
#include "tests/support/catch.hpp"
#include "topology/builder.hpp"

namespace weft {
namespace {

Fabric with_adapters(const std::vector<std::string>& descriptions) {
    FabricBuilder builder;
    const NodeId leaf = builder.add_switch("MF0;top:QM8700/U1");
    for (const std::string& description : descriptions) builder.connect(leaf, builder.add_host(description));
    builder.set_lid({1, 1}, 8, 1);
    return builder.finish();
}

}  // namespace

TEST_CASE("a name that several machines share is no host's name") {
    Fabric fabric = with_adapters({"gpu1 mlx5_0", "gpu1 mlx5_1", "ubuntu mlx5_0", "Ubuntu mlx5_0", "ubuntu mlx5_1",
                                   "localhost.localdomain mlx5_0", "db.east mlx5_0", "db.west mlx5_0"});
    const HostNames names(fabric);
    std::vector<std::string> brief;
    for (const PortRef port : host_ports(fabric)) brief.push_back(names.brief(fabric[port.node]));
    CHECK(join(brief, ",") == "gpu1,gpu1,,,,,,");

    CHECK(find_hosts(fabric, "gpu1").at(0).size() == 2);
    CHECK(find_hosts(fabric, "db.west") == std::vector<std::vector<PortRef>>{{{8, 1}}});
    CHECK_THROWS_WITH(find_hosts(fabric, "ubuntu"), contains("ambiguous"));
    CHECK_THROWS_WITH(find_hosts(fabric, "localhost.localdomain"), contains("not the name of one machine"));
    CHECK_THROWS(find_hosts(fabric, "db"));

    fabric[3].mapped_name = fabric[4].mapped_name = "store";
    CHECK(find_hosts(fabric, "store").at(0).size() == 2);
}

TEST_CASE("the index of end ports finds what a search does") {
    Fabric fabric = with_adapters({"one mlx5_0", "rack 7 left", "rack 7 right", "odd:1"});
    fabric[2].mapped_name = "Two";
    const EndPortIndex index(fabric);
    const auto outcome = [&](auto find) {
        try {
            return fabric.name(find());
        } catch (const Error& error) {
            return std::string(error.what());
        }
    };
    const std::string text = GENERATE("ONE", "one mlx5_0:1", "two", "rack 7 left", "rack 7", "top", "top:3", "odd:1",
                                      "9", "9:1", "0x0002c91000000020", "0002c91100000020", "ri");
    CHECK(outcome([&] { return index.find(text); }) == outcome([&] { return find_end_port(fabric, text); }));
}

TEST_CASE("a hostlist keeps to its limits however it is written") {
    CHECK(expand_hostlist("a[1][2-3]b[4][05,6]") == std::vector<std::string>{"a12b405", "a12b46", "a13b405", "a13b46"});
    std::string list = "n[1-9000]";
    for (int i = 0; i < 250; ++i) list += "[1]";
    CHECK(expand_hostlist(list).back() == "n9000" + std::string(250, '1'));
    CHECK_THROWS_WITH(expand_hostlist(list + "[1]"), contains("255 letters at most"));
    CHECK_THROWS_WITH(expand_hostlist("n[1-49151],one"), contains("hosts at most"));
}

}  // namespace weft
