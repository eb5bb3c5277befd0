// Flaws that must not leave a fabric without a manager, and files that must come back whole.
#include <filesystem>

#include "base/temporary_directory.hpp"
#include "base/text.hpp"
#include "config/writer.hpp"
#include "tests/support/catch.hpp"

namespace weft::config {
namespace {

struct FlawedSite : TemporaryDirectory {
    CommandLine line_for(const std::string& text) const { return parse_command_line({"-F", write("site.conf", text)}); }
    Configuration start(const std::string& text) const { return load(line_for(text), {}); }

    static std::string said(const Configuration& configuration) { return join(configuration.warnings, "\n"); }
    static std::vector<std::uint64_t> guids(const Configuration& configuration) {
        const auto& options = configuration.settings.routing.options;
        return options.empty() ? std::vector<std::uint64_t>{} : options.front().guids;
    }
};

TEST_CASE_METHOD(FlawedSite, "a limit that does not exist is a warning") {
    const auto [key, given, used] = GENERATE(table<std::string, std::string, std::string>({
        {"max_op_vls", "8", "5"},
        {"max_op_vls", "0", "5"},
        {"subnet_timeout", "32", "31"},
        {"packet_life_time", "0xff", "0x1f"},
        {"leaf_vl_stall_count", "8", "0x07"},
        {"force_link_speed", "255", "15"},
        {"max_rate_enum", "255", "63"},
        {"max_wire_smps", "0xffffffff", "2147483647"},
        {"qos_ca_high_limit", "256", "255"},
        {"nue_max_num_vls", "16", "15"},
        {"fdr10", "3", "1"},
    }));
    const Configuration loaded = start(key + " " + given);
    CHECK(find_option(key)->value.show(loaded.settings) == used);
    CHECK_THAT(said(loaded), contains("site.conf:1: " + key + ": ") && contains("; using "));
}

TEST_CASE_METHOD(FlawedSite, "a number that decides who rules or who reaches whom is never guessed") {
    const std::string line = GENERATE("lmc 8", "sm_priority 16", "sm_sl 16", "m_key_protection_level 4",
                                      "console_port 65536", "lash_start_vl 16", "max_op_vls many");
    CHECK_THROWS_WITH(start(line), contains("site.conf:1: "));
}

TEST_CASE_METHOD(FlawedSite, "a flawed line of a hint file is left out, with a warning") {
    const auto [key, sound, flawed, cause] = GENERATE(table<std::string, std::string, std::string, std::string>({
        {"root_guid_file", "", "spines", "'spines' is not a GUID, and port groups are not resolved"},
        {"cn_guid_file", "", "$ cat hosts", "expected one GUID a line"},
        {"io_guid_file", "", "0x7,0x8", "expected one GUID a line"},
        {"hop_weights_file", "4 9", "0x7 4 0", "expected a switch's GUID and a port and a weight"},
        {"ids_guid_file", "1", "0x7 # later", "expected a switch's GUID and a number"},
        {"port_search_ordering_file", "2 1", "0x7 1 1", "expected a switch's GUID and its ports"},
    }));
    const Configuration loaded =
        start(key + " " + write("hints", fmt::format("0x1 {0}\r\n{1}\r\n0x2 {0}", sound, flawed)));
    CHECK(guids(loaded) == std::vector<std::uint64_t>{1, 2});
    CHECK(TextFile{"", loaded.settings.routing.options.front().file_text.value()}.lines().size() == 2);
    CHECK_THAT(said(loaded), contains("hints:2: " + cause));
}

TEST_CASE_METHOD(FlawedSite, "a hint file or name map that cannot be read is a warning") {
    const std::string key = GENERATE("root_guid_file", "hop_weights_file", "lfts_file", "node_name_map_name");
    for (const std::string& file : {path() + "/absent", path(), write("utf16", std::string("0\0x\0", 4))})
        CHECK_THAT(said(start(fmt::format("{} {}", key, file))),
                   contains(fmt::format("site.conf:1: {}: {}", key, file)));
    CHECK_THAT(said(load(parse_command_line({"-a", path() + "/absent"}), {})), contains("routing without it"));
}

TEST_CASE_METHOD(FlawedSite, "no flaw takes a hint from a running manager, or holds the rest of a reload up") {
    const std::string roots = "root_guid_file " + write("roots", "spines\n0x1\n0x2\n");
    const Settings running = start(roots).settings;
    const CommandLine line = line_for(roots + "\nsweep_interval 3");
    const auto after = [&](const std::string& text) {
        write("roots", text);
        return guids(reload(line, running, {}));
    };
    using List = std::vector<std::uint64_t>;
    CHECK(after("0x1\nOx2\n") == List{1, 2});
    CHECK(after("") == List{1, 2});
    CHECK(after("spines\n0x1\n0x2\n0x3\n") == List{1, 2, 3});
    CHECK(after("0x1\n") == List{1});
    std::filesystem::remove(path() + "/roots");
    const Configuration fresh = reload(line, running, {});
    CHECK(guids(fresh) == List{1, 2});
    CHECK(fresh.settings.sweep_interval == 3);
    CHECK_THAT(said(fresh), contains("stays in force"));
    CHECK(guids(reload(line_for("sweep_interval 3"), running, {})).empty());
}

TEST_CASE_METHOD(FlawedSite, "a flawed name map gives the names that it has, and a reload loses none") {
    using Names = std::unordered_map<Guid, std::string>;
    const std::string map = "node_name_map_name " + write("map", "0x1 one\n0x2 # to do\nguid name\n0x3 three\n");
    const Configuration first = start(map);
    CHECK(*first.settings.node_names == Names{{1, "one"}, {3, "three"}});
    CHECK_THAT(said(first), contains("map:2: the GUID has no name") && contains("map:3: expected a node GUID"));
    write("map", "0x1 first\n0x3\n");
    CHECK(*reload(line_for(map), first.settings, {}).settings.node_names == Names{{1, "first"}, {3, "three"}});
    write("map", "0x1 first\n");
    CHECK(*reload(line_for(map), first.settings, {}).settings.node_names == Names{{1, "first"}});
}

TEST_CASE_METHOD(FlawedSite, "-c to YAML and back keeps every line, and adds none that would harm OpenSM") {
    const std::vector<std::string> lines{"max_op_vls 8",
                                         "fdr10 255",
                                         "max_rate_enum 63",
                                         "console socket",
                                         "max_wire_smps_per_device 2",
                                         "allowed_sm_guids (null)",
                                         "routing_engine ar_updn",
                                         "virt_enabled 2",
                                         "ar_sl_mask 0xfffe",
                                         "hbf_seed 0xFFFF",
                                         "vendor_file (null)",
                                         "vendor_list\ta, b: \"c\" \u00e9",
                                         "vendor_list again"};
    write_configuration(load_given(line_for(join(lines, "\n")), {}), path() + "/weft.yaml");
    const std::string back = as_opensm_conf(load_given(parse_command_line({"-F", path() + "/weft.yaml"}), {}));
    for (const std::string& line : lines) CHECK_THAT(back, contains("\n" + line + "\n"));
    CHECK(back == as_opensm_conf(load_given(line_for(join(lines, "\n")), {})));
    CHECK_THAT(back, !contains("\nmax_wire_smps ") && !contains("\ndump_files_dir"));
}

TEST_CASE_METHOD(FlawedSite, "settings for NVIDIA's manager may mean adaptive routing") {
    for (const char* text : {"routing_engine ftree,AR_UPDN", "sharp_enabled 1", "ar_mode 3", "hm_num_traps 9"})
        CHECK(start(text).may_use_adaptive_routing);
    for (const char* text :
         {"routing_engine ftree", "allowed_sm_guids 0", "unheard_of 1", "sharp_enabled 1\nar_mode 0"})
        CHECK_FALSE(start(text).may_use_adaptive_routing);
}

}  // namespace
}  // namespace weft::config
