#include "base/temporary_directory.hpp"
#include "config/configuration.hpp"
#include "config/readers.hpp"
#include "policy/partitions.hpp"
#include "tests/support/catch.hpp"

namespace weft::config {
namespace {

Configuration load_with(std::vector<std::string> flags) { return load(parse_command_line(std::move(flags)), {}); }

TEST_CASE("prefix routes") {
    CHECK(read_prefix_routes({"r", "0xfec0000000000002\t2c9a1 # a\r\n* 0xb\n\n5 *"}) ==
          std::vector<policy::PrefixRoute>{{0xfec0000000000002, 0x2c9a1}, {{}, 0xb}, {5, {}}});
    CHECK_THROWS_WITH(read_prefix_routes({"r", "* *\n*"}), contains("r:2: expected a subnet prefix and"));
    CHECK_THROWS_WITH(read_prefix_routes({"r", "* router"}), contains("r:1: expected * or"));
}

TEST_CASE("the flags of partitions") {
    const Settings settings = load_with({"-Z", "OUT", "-N", "-W"}).settings;
    CHECK(settings.part_enforce == Enforcement::out);
    CHECK(settings.no_partition_enforcement);
    CHECK(settings.allow_both_pkeys);
    CHECK_THROWS_WITH(load_with({"-Z", "on"}), contains("expected both, in, out or off"));
}

TEST_CASE_METHOD(TemporaryDirectory, "partitions come from one place") {
    const std::string file = write("p.conf", "A=1 : ALL;");
    const std::string listed = "partitions: [{pkey: 2, members: ALL}]\n";
    const std::string yaml = write("weft.yaml", listed);
    CHECK(load_with({"-F", yaml}).settings.partitions->find(2));
    CHECK(load_with({"-F", yaml, "-P", file}).settings.partitions->find(1));
    CHECK(load_with({"-F", yaml, "-P", file + "x"}).settings.partitions->find(2));
    CHECK_THROWS_WITH(load_with({"-F", write("both.yaml", listed + "partition_config_file: " + file)}),
                      contains("keep only one"));
    CHECK_THROWS_WITH(load_with({"-F", write("opensm.conf", "partitions A")}), contains("only weft.yaml"));
}

TEST_CASE_METHOD(TemporaryDirectory, "a partition file is found where a configuration would be, unless unset") {
    write("partitions.conf", "A=1 : ALL;");
    const std::vector<std::string> search{path() + "/opensm.conf"};
    if (!std::filesystem::exists(Settings{}.partition_config_file)) CHECK(load({}, search).settings.partitions);
    write("opensm.conf", "partition_config_file (null)");
    CHECK_FALSE(load({}, search).settings.partitions);
}

TEST_CASE_METHOD(TemporaryDirectory, "a policy file may be absent, but not unreadable or too large") {
    const Configuration absent = load_with({"-P", path() + "/none"});
    CHECK_FALSE(absent.settings.partitions);
    CHECK_THAT(join(absent.warnings, "\n"), contains("/none does not exist"));
    CHECK_THROWS_WITH(load_with({"-P", path()}), contains("Is a directory"));
    CHECK_THROWS_WITH(load_with({"-P", write("big", std::string(16 * kMebibyte + 1, ' '))}), contains("16 MiB"));
}

TEST_CASE_METHOD(TemporaryDirectory, "the QoS policy needs qos") {
    const std::string file = write("q.conf", "broken");
    CHECK_THAT(join(load_with({"-Y", file}).warnings, "\n"), contains("no effect until qos is TRUE"));
    CHECK_THROWS_WITH(load_with({"-Q", "-Y", file}), contains("q.conf:1:"));
}

TEST_CASE_METHOD(TemporaryDirectory, "a QoS policy and prefix routes outlive their files") {
    const CommandLine line = parse_command_line({"-Q", "-Y", write("q.conf", "qos-ulps default: 1 end-qos-ulps"),
                                                 "--prefix_routes_file", write("r.conf", "* *")});
    const Settings running = load(line, {}).settings;
    REQUIRE(running.qos_policy);
    write("q.conf", "# nothing\n");
    std::filesystem::remove(path() + "/r.conf");
    const Configuration fresh = reload(line, running, {});
    CHECK(fresh.settings.qos_policy == running.qos_policy);
    CHECK(fresh.settings.prefix_routes.size() == 1);
    CHECK_THAT(join(fresh.warnings, "\n"), contains("QoS policy in force stays") && contains("routes in force stay"));
    write("r.conf", "");
    CHECK(reload(line, running, {}).settings.prefix_routes.empty());
}

}  // namespace
}  // namespace weft::config
