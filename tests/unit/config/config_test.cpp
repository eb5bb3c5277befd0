#include <algorithm>
#include <regex>
#include <set>

#include "base/temporary_directory.hpp"
#include "base/text.hpp"
#include "config/writer.hpp"
#include "tests/support/catch.hpp"

namespace weft::config {
namespace {

using Words = std::vector<std::string>;
using Guids = std::vector<std::uint64_t>;

Configuration from_flags(const Words& flags) { return load(parse_command_line(flags), {}); }

struct Site : TemporaryDirectory {
    Configuration from(const std::string& name, const std::string& text, Words flags = {}) const {
        flags.insert(flags.end(), {"-F", write(name, text)});
        return from_flags(flags);
    }
    Configuration conf(const std::string& text, const Words& flags = {}) const {
        return from("opensm.conf", text, flags);
    }
    Configuration yaml(const std::string& text) const { return from("weft.yaml", text); }
};

std::string shown(const Settings& settings) {
    std::string text;
    for (const Option& option : option_table())
        if (option.value.show) text += option.key + " " + option.value.show(settings) + "\n";
    return text;
}

std::string warnings_of(const Configuration& configuration) { return join(configuration.warnings, "\n"); }

routing::Option engine_option(const Configuration& configuration, const std::string& key) {
    const auto& options = configuration.settings.routing.options;
    const auto found = std::ranges::find(options, key, &routing::Option::key);
    return found == options.end() ? routing::Option{} : *found;
}

TEST_CASE("no two options share a key or a flag") {
    std::set<std::string> seen;
    for (const Option& option : option_table()) {
        CAPTURE(option.key);
        CHECK(seen.insert(option.key).second);
        if (option.flag.name) CHECK(seen.insert(std::string("--") + option.flag.name).second);
        if (option.flag.letter) CHECK(seen.insert(std::string("-") + option.flag.letter).second);
    }
}

TEST_CASE_METHOD(Site, "the shipped weft.yaml has every working key, at its default") {
    const std::string shipped = read_text_file(WEFT_SOURCE_DIR "/etc/weft.yaml", kMebibyte).text;
    const std::string uncommented = std::regex_replace(shipped, std::regex("\n#([a-z])"), "\n$1");
    const std::string manual = read_text_file(WEFT_SOURCE_DIR "/docs/compatibility.md", kMebibyte).text;
    CHECK(shown(yaml(shipped).settings) == shown(from_flags({}).settings));
    CHECK(shown(yaml(uncommented).settings) == shown(from_flags({}).settings));
    for (const Option& option : option_table()) {
        if (option.value.support != Support::works) continue;
        CAPTURE(option.key);
        CHECK(uncommented.find("\n" + option.key + ":") != std::string::npos);
        if (option.flag.name) CHECK(manual.find(std::string("--") + option.flag.name) != std::string::npos);
    }
}

TEST_CASE_METHOD(Site, "guid takes a list of ports") {
    const Settings flags = from_flags({"-g", "2c90300a1,0xa2,13"}).settings;
    CHECK(flags.guid == 0x2c90300a1);
    CHECK(flags.spare_guids == std::vector<std::uint64_t>{0xa2, 0x13});
    CHECK(shown(conf("guid 0x2c90300a1,0xa2,0x13").settings) == shown(flags));
    CHECK(shown(yaml("guid: [0x2c90300a1, 0xa2, 0x13]").settings) == shown(flags));
    CHECK(shown(conf(shown(flags)).settings) == shown(flags));
    CHECK(conf("guid 0xa1,0xa2", {"-g", "a3"}).settings.spare_guids.empty());
    CHECK_THROWS_WITH(conf("guid 0xa1,0xa1"), contains("twice"));
    CHECK_THROWS_WITH(conf("guid 0xa1,0"), contains("0 cannot be part of a list"));
    CHECK_THROWS_WITH(conf("guid 0xa1,mlx5_0"), contains("not 'mlx5_0'"));
}

TEST_CASE_METHOD(Site, "flags, opensm.conf and weft.yaml say the same things") {
    const Settings flags = from_flags({"-g", "2c90300a1", "-p7", "-lmc", "2", "--rout=updn,ftree", "-Q", "-s", "0",
                                       "-t", "50", "-D", "0x07", "-f", "/a b"})
                               .settings;
    CHECK(flags.guid == 0x2c90300a1);
    CHECK(flags.sm_priority == 7);
    CHECK(flags.lmc == 2);
    CHECK(flags.routing.engines == Words{"updn", "ftree"});
    CHECK(flags.qos);
    CHECK(flags.sweep_interval == 0);
    CHECK(flags.transaction_timeout == 50);
    CHECK(flags.log_flags == 7);
    CHECK(flags.log_file == "/a b");
    CHECK(shown(conf("\xef\xbb\xbfguid 0x2c90300a1\r\n\r\n  SM_PRIORITY\t7 # high\r\nlmc 1\r\nlmc 2\r\n"
                     "routing_engine updn ftree\r\nqos TRUE\r\nsweep_interval 0\r\ntransaction_timeout 50\r\n"
                     "root_guid_file (null)\r\nlog_flags 07\r\nlog_file \"/a b\"")
                    .settings) == shown(flags));
    const std::string as_yaml =
        "guid: 0x2c90300a1\r\nsm_priority: 7\r\nlmc: 2\r\nrouting_engine: [updn, ftree]\r\nqos: true\r\n"
        "sweep_interval: 0\r\ntransaction_timeout: 50\r\nroot_guid_file:\r\nlog_flags: 7\r\nlog_file: /a b";
    CHECK(shown(yaml("\xef\xbb\xbf" + as_yaml).settings) == shown(flags));
    CHECK(shown(from("weft.conf", as_yaml).settings) == shown(flags));
    CHECK(shown(conf(shown(flags)).settings) == shown(flags));
}

TEST_CASE_METHOD(Site, "flags win over the file, and the first default file that exists is read") {
    CHECK(conf("sm_priority 3", {"-p", "9"}).settings.sm_priority == 9);
    CHECK(conf("log_flags 3", {"-v", "-v"}).settings.log_flags == 0x0f);
    const std::string second = write("b.conf", "lmc 1");
    const Configuration found = load({}, {path() + "/a.yaml", second, write("c.conf", "lmc 2")});
    CHECK(found.file == second);
    CHECK(found.settings.lmc == 1);
    CHECK(found.settings.routing.engines == Words{"auto"});
}

TEST_CASE("the manual's table of keys is that of weftd --list-keys") {
    CHECK(read_text_file(WEFT_SOURCE_DIR "/docs/compatibility.md", kMebibyte).text.ends_with(compatibility_table()));
}

TEST_CASE_METHOD(Site, "-c keeps every value in both formats, and needs no file that they name") {
    const std::string site =
        "sm_key 0xabc\nlmc 2\nroot_guid_file /nowhere/roots\nqos TRUE\nqos_ca_vlarb_low 0:1,3:200\n"
        "routing_engine ar_updn,ftree\nlog_prefix 'a: b'\nsingle_thread TRUE\nhm_num_traps 60\n";
    const auto given = [&](const std::string& file, Words flags = {}) {
        flags.insert(flags.end(), {"-F", file});
        return load_given(parse_command_line(flags), {});
    };
    const Given first = given(write("site.conf", site), {"-p", "7", "-P", "/nowhere/partitions.conf"});
    for (const char* name : {"/merged.conf", "/merged.YAML"}) {
        write_configuration(first, path() + name);
        const Given second = given(path() + name);
        CHECK(shown(second.settings) == shown(first.settings));
        CHECK(last_assignment(second.assignments, "single_thread")->value == "TRUE");
    }
    CHECK(as_opensm_conf(given(path() + "/merged.conf")) == as_opensm_conf(first));
    CHECK_THAT(as_opensm_conf(first), contains("\nhm_num_traps 60\n") && !contains("max_smps_per_device 2"));
    CHECK_THROWS_WITH(write_configuration(first, "/nowhere/out.conf"), contains("cannot write /nowhere/out.conf"));
    CHECK_THROWS_WITH(as_opensm_conf(given(path() + "/site.conf", {"-f", "/log#1"})),
                      contains("log_file: opensm.conf cannot hold"));
}

TEST_CASE_METHOD(Site, "congestion settings that repeat come back through -c") {
    const Given given =
        load_given(parse_command_line({"-F", write("cc.conf",
                                                   "cc_ca_cong_setting_ccti_min 0 3\ncc_ca_cong_setting_ccti_min 5 "
                                                   "9\ncc_cct 0:1, 3:16383\ncc_sw_cong_setting_victim_mask 0x1FE\n")}),
                   {});
    const std::string text = as_opensm_conf(given);
    CHECK_THAT(text, contains("ccti_min 0 3\ncc_ca_cong_setting_ccti_min 5 9\n") && contains("cc_cct 0:1,3:16383\n") &&
                         contains("0001fe\n"));
    CHECK(shown(conf(text).settings) == shown(yaml(as_weft_yaml(given)).settings));
    CHECK_THROWS_WITH(conf("cc_cct 4:0"), contains("from 0 to 3"));
    CHECK_THROWS_WITH(conf("cc_ca_cong_setting_ccti_min 7"), contains("an SL and a value"));
}

TEST_CASE_METHOD(Site, "port hints choose OpenSM's default engine, or say that the chosen one ignores them") {
    const std::string hint = "hop_weights_file " + write("weights", "0x1 2 3\n") + "\n";
    CHECK(conf(hint).settings.routing.engines == Words{"minhop"});
    CHECK_THAT(warnings_of(conf(hint + "routing_engine ftree")), contains(":1: hop_weights_file: only these engines"));
}

TEST_CASE_METHOD(Site, "a weft.yaml that is all comments does not hide OpenSM's file") {
    const Words search{write("weft.yaml", "#lmc: 1\n"), write("opensm.conf", "lmc 2\n")};
    CHECK(load({}, search).settings.lmc == 2);
    write("weft.yaml", "lmc: 1\n");
    CHECK(load({}, search).settings.lmc == 1);
}

TEST_CASE_METHOD(Site, "a node name map is read however it was saved") {
    const auto names = [&](const std::string& text) {
        return *conf("node_name_map_name " + write("map", text)).settings.node_names;
    };
    const std::unordered_map<Guid, std::string> expected{{0x11, "leaf 1"}, {0x12, "spine"}};
    CHECK(names("0x11 \"leaf 1\"\n0x12 spine\n") == expected);
    CHECK(names("\xef\xbb\xbf# racks\r\n\r\n0X11\t\"leaf 1\" # top\r\n0x12\tspine") == expected);
    CHECK(names("0x11\u00a0\"leaf 1\"\n0x12\"spine") == expected);
    CHECK(names("0x11 \"rack #1\" # top").at(0x11) == "rack #1");
    CHECK_THAT(warnings_of(conf("node_name_map_name /nowhere")), contains("/nowhere does not exist"));
}

TEST_CASE_METHOD(Site, "a slash after a policy file's name is an error, and not an absent policy") {
    const std::string key = GENERATE("partition_config_file", "prefix_routes_file");
    const std::string path = write("policy.conf", "");
    CHECK_NOTHROW(conf(key + " " + path));
    CHECK_THROWS_WITH(conf(key + " " + path + "/"), contains("Not a directory"));
}

TEST_CASE("a bad flag is named") {
    const auto [flags, message] = GENERATE(table<Words, std::string>({
        {{"--prority", "3"}, "did you mean --priority?"},
        {{"--log"}, "ambiguous"},
        {{"--once=1"}, "--once takes no value"},
        {{"-p"}, "'-p' needs a value"},
        {{"-p", "/a/path"}, "-p (sm_priority): expected a number from 0 to 15, not '/a/path'"},
        {{"-l", "8"}, "from 0 to 7"},
        {{"-t", "0"}, "from 1 to"},
        {{"-s", "-1"}, "'-1'"},
        {{"-g", "mlx5_0"}, "hexadecimal"},
        {{"-Q", "stray"}, "unexpected argument 'stray'"},
        {{"-d", "9"}, "-d: expected a number from 0 to 3"},
        {{"-F", "/nowhere/opensm.conf"}, "/nowhere/opensm.conf: No such file"},
    }));
    CHECK_THROWS_WITH(from_flags(flags), contains(message));
}

TEST_CASE_METHOD(Site, "a bad file gives its line and the cause") {
    CHECK_THROWS_WITH(conf("# one\nlmc 9"), contains("opensm.conf:2: lmc: expected a number from 0 to 7"));
    CHECK_THROWS_WITH(conf("sweep_interval 10s"), contains("'10s'"));
    CHECK_THROWS_WITH(conf("sweep_interval 99999999999999999999"), contains(":1:"));
    CHECK_THROWS_WITH(conf("qos maybe"), contains("TRUE or FALSE"));
    CHECK_THROWS_WITH(conf("lmc = 1"), contains(":1: write 'lmc VALUE'"));
    CHECK_THROWS_WITH(conf("qos_vlarb_low 0:4,15:1"), contains("'15:1'"));
    CHECK_THROWS_WITH(conf("qos_sl2vl 0,1,2,3,4,5,6,7,0,1,2,3,4,5,6,7,0"), contains("not 17"));
    CHECK_THROWS_WITH(conf(std::string(kMebibyte + 1, '#')), contains("limit of 1 MiB"));
    CHECK_THROWS_WITH(yaml("lmc: 1\nsm_prority: 2"),
                      contains("weft.yaml:2: unknown key 'sm_prority'; did you mean sm_priority?"));
    CHECK_THROWS_WITH(yaml("lmc: 1\nlmc: 2"), contains("weft.yaml:2: lmc: already set"));
    CHECK_THROWS_WITH(yaml("lmc: {a: 1}"), contains("not a map"));
    CHECK_THROWS_WITH(yaml("lmc 1"), contains("weft.yaml:1: expected lines of 'key: value'"));
    CHECK_THROWS_WITH(yaml("lmc: 1\n---\nqos: true"), contains("weft.yaml:3:"));
    CHECK_THROWS_WITH(yaml("qos: true\nlmc: [1"), contains("not valid YAML"));
    CHECK_THROWS_WITH(yaml("lmc: " + std::string(100000, '[')), contains("not valid YAML"));
}

TEST_CASE_METHOD(Site, "what Weft will not do is said, once") {
    const Words before = conf("").warnings;
    CHECK(conf("m_key 0x0000\nperfmgr FALSE\nforce_log_flush TRUE\nconsole off\nsa_db_file (null)").warnings == before);
    const Configuration vendor = conf(
        "routing_engine ar_updn\nhm_num_traps 60\nsweep_intreval 5\nevent_plugin_name x\n"
        "qos true\nqos_high_limit 3\nvirt_enabled 2\nfdr10 255\n"
        "max_wire_smps_per_device 3");
    CHECK(vendor.settings.routing.engines == Words{"updn"});
    CHECK(vendor.settings.max_smps_per_device == 3);
    CHECK_FALSE(vendor.settings.qos);
    for (const char* said :
         {"2 unknown keys: 'sweep_intreval' (line 3; did you mean sweep_interval?), 'hm_num_traps'",
          ":1: routing_engine: adaptive", ":4: event_plugin_name: this is not implemented",
          ":5: qos: 'true' counts as FALSE", ":6: qos_high_limit: the qos_ keys have no effect", ":7: virt_enabled"})
        CHECK_THAT(warnings_of(vendor), contains(said));
}

TEST_CASE_METHOD(Site, "no message shows a key") {
    CHECK_THAT(warnings_of(conf("m_key 0x5ec2e7\nmkey=0x5ec2e7\ncc_key 0x5ec2e7")),
               contains("mkey") && !contains("5ec2e7"));
    CHECK_THAT(warnings_of(conf("m_key0x5ec2e7\n0x5ec2e7")), contains("m_key...") && !contains("5ec2e7"));
    CHECK_THROWS_WITH(yaml("m_key0x5ec2e7: 1"), !contains("5ec2e7"));
    CHECK_THROWS_WITH(conf("sm_key 0x5ec2e7z"), !contains("5ec2e7"));
    CHECK_THROWS_WITH(conf("sa_key=0x5ec2e7"), !contains("5ec2e7"));
    CHECK_THROWS_WITH(yaml("lmc: 0\nsm_key:0x5ec2e7"), !contains("5ec2e7"));
    CHECK_THROWS_WITH(from_flags({"--smkye=0x5ec2e7"}), !contains("5ec2e7"));
}

TEST_CASE_METHOD(Site, "allowed_sm_guids is off, empty or a list, and comes back through -c") {
    const auto [value, expected] = GENERATE(table<std::string, std::optional<Guids>>(
        {{"(null)", std::nullopt}, {"0", Guids{}}, {"0x11, 0002c90300000002", Guids{0x11, 0x0002c90300000002}}}));
    const Given given = load_given(parse_command_line({"-F", write("site.conf", "allowed_sm_guids " + value)}), {});
    CHECK(given.settings.allowed_sm_guids == expected);
    CHECK(conf(as_opensm_conf(given)).settings.allowed_sm_guids == expected);
    CHECK(yaml(as_weft_yaml(given)).settings.allowed_sm_guids == expected);
    CHECK(yaml("allowed_sm_guids: []").settings.allowed_sm_guids == Guids{});
    CHECK_THROWS_WITH(conf("allowed_sm_guids 0x11,head2"), contains(":1: allowed_sm_guids: expected port GUIDs"));
}

TEST_CASE_METHOD(Site, "QoS tables") {
    const Settings settings =
        yaml("qos: yes\nqos_ca_vlarb_low: [0:4, 1:255]\nqos_swe_sl2vl: [1, 15]\nqos_high_limit: 255").settings;
    CHECK(settings.qos_ca.vlarb_low == std::vector<VlWeight>{{0, 4}, {1, 255}});
    CHECK(settings.qos_swe.sl2vl == std::array<std::uint8_t, 16>{1, 15});
    CHECK(settings.qos_all.high_limit == 255);
    CHECK_FALSE(settings.qos_ca.high_limit);
    CHECK_THROWS_WITH(conf("qos_ca_sl2vl 15,0", {"-Q"}),
                      contains(":1: qos_ca_sl2vl: VL15 would drop all traffic on SL 0"));
    CHECK_THROWS_WITH(conf("qos TRUE\nsm_sl 1\nqos_sl2vl 0,15"), contains("SL 1"));
    CHECK_NOTHROW(conf("qos_sl2vl 15,0"));
}

TEST_CASE_METHOD(Site, "GUID lists") {
    const auto roots = [&](const std::string& text) {
        return engine_option(from_flags({"-a", write("roots", text)}), "root_guid_file").guids;
    };
    CHECK(roots("\xef\xbb\xbf# spines\r\n0x0002C90300000001 "
                "spine1\r\n\r\n\t0002c90300000002#x\r\n0002:c903:0000:0003\n17") ==
          Guids{0x0002c90300000001, 0x0002c90300000002, 0x0002c90300000003, 17});
    CHECK_THAT(warnings_of(conf("root_guid_file /nowhere/roots")), contains("routing without it"));
}

TEST_CASE_METHOD(Site, "engines get their options and files") {
    const Configuration given = yaml(
        "plugin_directory: [/a, /b]\nnue_max_num_vls: 0x4\nengine_options: {depth: 3, ports: [1, 2]}\n"
        "torus_config: " +
        write("torus", "torus 5 5 5\n"));
    CHECK(given.settings.routing.directories == Words{"/a", "/b", routing::built_in_engine_directory()});
    CHECK(engine_option(given, "nue_max_num_vls").value == "4");
    CHECK(engine_option(given, "depth").value == "3");
    CHECK(engine_option(given, "ports").value == "1,2");
    CHECK(engine_option(given, "torus_config").file_text == "torus 5 5 5\n");
    CHECK_THROWS_WITH(conf("engine_options depth"), contains("NAME=VALUE"));
    CHECK_THROWS_WITH(conf("engine_options root_guid_file=x"), contains("a key of its own"));
    CHECK(engine_option(conf("torus_config /nowhere/torus"), "torus_config").key.empty());
    CHECK_NOTHROW(conf("routing_engine torus-2QoS\ntorus_config /etc/rdma/torus-2QoS.conf"));
    CHECK_THROWS_WITH(conf("routing_engine torus-2QoS\ntorus_config /nowhere/torus"), contains(":2: torus_config"));
}

TEST_CASE_METHOD(Site, "a simulation takes neither the site's port nor its log") {
    const Settings settings = conf("guid 0x5\nlog_file /var/log/site.log", {"--simulate", "x"}).settings;
    CHECK(settings.guid == 0);
    CHECK(settings.log_file == "stdout");
    CHECK(conf("", {"--simulate", "x", "-f", "mine"}).settings.log_file == "mine");
}

TEST_CASE_METHOD(Site, "a reload keeps the flags, and what needs a restart") {
    const std::string roots = "root_guid_file " + write("roots", "0x1") + "\n";
    const CommandLine line = parse_command_line({"-p", "9", "-F", write("opensm.conf", roots + "lmc 1\nsm_sl 2")});
    const Settings running = load(line).settings;
    write("opensm.conf", roots + "lmc 2\nsm_priority 1\nsweep_interval 3");
    const Configuration fresh = reload(line, running);
    CHECK(fresh.settings.lmc == 1);
    CHECK(fresh.settings.sm_priority == 9);
    CHECK(fresh.settings.sweep_interval == 3);
    CHECK(fresh.settings.sm_sl == 0);
    CHECK_THAT(warnings_of(fresh), contains("lmc only changes at a restart; it stays 1"));
}

}  // namespace
}  // namespace weft::config
