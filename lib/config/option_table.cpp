// To make a key work, replace its `not_implemented` by a binding, and add it to etc/weft.yaml and the manual.
#include <limits>

#include "config/bindings.hpp"
#include "config/congestion_options.hpp"

namespace weft::config {
namespace {

using namespace bindings;
using Table = std::vector<Option>;
using S = Settings;

constexpr unsigned kAny = std::numeric_limits<std::int32_t>::max();
constexpr unsigned kHour = 3'600'000;
constexpr Applies kAtRestart = Applies::at_restart;

Option own(Option option) {
    option.is_own = true;
    return option;
}

Option hiding_default(Option option) {
    option.hides_default = true;
    return option;
}

Option differing(Option option, std::string_view how) {
    option.difference = how;
    return option;
}

// clang-format off
Table identity() {
    return {
        differing({"guid", local_ports(), "the local port, or a list of ports on one subnet; 0 takes the first with a link", {'g', "guid", "GUID"}, kAtRestart},
            "0 opens no menu; it takes a list, as NVIDIA's manager does"),
        {"subnet_prefix", hexadecimal(&S::subnet_prefix), "the GID prefix", {0, "subnet_prefix", "HEX"}, kAtRestart},
        {"lmc", number(&S::lmc, 0, 7), "give each end port 2^N LIDs", {'l', "lmc", "N"}, kAtRestart},
        {"lmc_esp0", boolean(&S::lmc_esp0), "apply lmc to enhanced switch ports 0 too"},
        {"reassign_lids", boolean(&S::reassign_lids), "assign all LIDs afresh", {'r', "reassign_lids"}},
        differing({"honor_guid2lid_file", boolean(&S::honor_guid2lid_file), "prefer remembered LIDs to those found", {'x', "honor_guid2lid"}},
            "without it, a LID in use on a running link wins over `guid2lid`; a standby records the LIDs in use, so a takeover keeps them"),
        {"sm_priority", number(&S::sm_priority, 0, 15), "rank among managers, 0 to 15", {'p', "priority", "N"}},
        hiding_default({"master_sm_priority", number(&S::master_sm_priority, 0, 15), "rank while master; 0 keeps sm_priority"}),
        {"sm_sl", number(&S::sm_sl, 0, 15), "the SL on which ports reach the manager", {0, "sm_sl", "SL"}},
        differing({"sm_key", hexadecimal(&S::sm_key, Kind::secret), "the key between managers", {'k', "smkey", "KEY"}},
            "a manager with another key is not ignored: Weft stays standby beside any master"),
        {"sa_key", hexadecimal(&S::sa_key, Kind::secret), "the key of trusted SA requests"},
        {"m_key", hexadecimal(&S::m_key, Kind::secret), "the key that protects ports from other managers"},
        {"m_key_protection_level", number(&S::m_key_protection_level, 0, 3), "0 guards Sets, 1 hides the key, 2 guards Gets"},
        {"m_key_lease_period", limit(&S::m_key_lease_period, 0, 65535), "seconds until an abandoned port drops its protection"},
        {"m_key_lookup", boolean(&S::m_key_lookup), "also try the keys in guid2mkey"},
        differing(hiding_default({"m_key_per_port", boolean(&S::m_key_per_port), "give each port its own key, with m_key as the seed"}),
            "the keys are not those of NVIDIA's manager, and protection level 2 is not forced"),
        {"sminfo_polling_timeout", limit(&S::sminfo_polling_timeout, 1, kAny), "milliseconds between polls of the master"},
        {"polling_retry_number", limit(&S::polling_retry_number, 0, kAny), "polls that a master may miss"},
        {"ignore_other_sm", boolean(&S::ignore_other_sm), "be master whatever other managers there are"},
        hiding_default({"allowed_sm_guids", allowed_managers(), "the port GUIDs of the other managers that count; 0 for none"}),
        own({"manager_secret_file", optional_path(&S::manager_secret_file), "the secret by which managers know each other"}),
        {"sm_inactive", boolean(&S::sm_inactive), "start in the not-active state", {'I', "inactive"}, kAtRestart},
    };
}

Table sweeping() {
    return {
        differing({"sweep_interval", limit(&S::sweep_interval, 0, kAny), "time between sweeps; 0 for none", {'s', "sweep", "SECONDS"}},
            "a periodic sweep also reads some tables back; it does not read the configuration again"),
        {"sweep_on_trap", boolean(&S::sweep_on_trap), "sweep when a switch reports a change"},
        {"force_heavy_sweep", boolean(&S::force_heavy_sweep), "read the whole fabric in every sweep"},
        {"transaction_timeout", capped(number(&S::transaction_timeout, 1, kHour), kHour), "time to wait for an SMP's answer", {'t', "timeout", "MS"}},
        {"long_transaction_timeout", limit(&S::long_transaction_timeout, 0, kHour), "time to wait for an SL2VL Set for all ports"},
        {"transaction_retries", limit(&S::transaction_retries, 0, 1000), "times to send an SMP again", {0, "retries", "N"}},
        differing(hiding_default({"max_wire_smps", limit(&S::max_wire_smps, 0, kAny), "SMPs under way in all; at most 128, which 0 also means", {'n', "maxsmps", "N"}}),
            "the default is 32, of which at most `max_smps_per_device` go to one device"),
        own({"max_smps_per_device", limit(&S::max_smps_per_device, 1, 1024), "SMPs under way to one device"}),
    };
}

Table ports() {
    return {
        {"max_op_vls", limit(&S::max_op_vls, 1, 5), "the most data VLs on a link, as a code"},
        {"subnet_timeout", limit(&S::subnet_timeout, 0, 31), "SubnetTimeout, and the lifetime in path records"},
        {"packet_life_time", capped_code(&S::packet_life_time, 31), "how long a packet may stay in a switch"},
        {"head_of_queue_lifetime", capped_code(&S::head_of_queue_lifetime, 31), "HOQLife between switches"},
        {"leaf_head_of_queue_lifetime", capped_code(&S::leaf_head_of_queue_lifetime, 31), "HOQLife towards hosts"},
        {"vl_stall_count", capped_code(&S::vl_stall_count, 7), "VLStallCount between switches"},
        {"leaf_vl_stall_count", capped_code(&S::leaf_vl_stall_count, 7), "VLStallCount towards hosts"},
        {"local_phy_errors_threshold", capped_code(&S::local_phy_errors_threshold, 15), "LocalPhyErrors"},
        {"overrun_errors_threshold", capped_code(&S::overrun_errors_threshold, 15), "OverrunErrors"},
        {"force_link_speed", limit(&S::force_link_speed, 0, 15), "the speeds to enable, as bits; 0 leaves them"},
        {"force_link_speed_ext", limit(&S::force_link_speed_ext, 0, 31), "the same for FDR and up; 30 disables them"},
        {"force_link_width", limit(&S::force_link_width, 0, 255), "the widths to enable, as bits; 0 leaves them"},
        {"fdr10", fdr10_mode(), "0 sends no vendor SMPs; 1 enables FDR10, and 2 disables it"},
        {"no_clients_rereg", boolean(&S::no_clients_rereg), "never ask hosts to register again"},
        {"babbling_port_policy", boolean(&S::babbling_port_policy), "disable a port that floods us with error traps"},
        {"qos", boolean(&S::qos), "program SL2VL and VL arbitration", {'Q', "qos"}},
        {"suppress_sl2vl_mad_status_errors", boolean(&S::suppress_sl2vl_mad_status_errors), "do not warn of a refused SL2VL Set"},
    };
}

Table policies() {
    return {
        differing({"partition_config_file", optional_path(&S::partition_config_file), "the partitions", {'P', "Pconfig", "FILE"}},
            "a broken or missing file never opens the fabric up"),
        own({"partitions", partition_list(), "the partitions, in place of that file"}),
        {"part_enforce", enforcement(), "switches check P_Keys: both, in, out or off", {'Z', "part_enforce", "MODE"}},
        {"no_partition_enforcement", boolean(&S::no_partition_enforcement), "the same as part_enforce off", {'N', "no_part_enforce"}},
        {"allow_both_pkeys", boolean(&S::allow_both_pkeys), "give a member with =both two P_Keys", {'W', "allow_both_pkeys"}},
        {"keep_pkey_indexes", boolean(&S::keep_pkey_indexes), "leave each P_Key at its index"},
        differing({"qos_policy_file", optional_path(&S::qos_policy_file), "the SLs and limits of paths; needs -Q", {'Y', "qos_policy_file", "FILE"}},
            "a broken file stops the start"),
        {"prefix_routes_file", optional_path(&S::prefix_routes_file), "the routers to other subnets", {0, "prefix_routes_file", "FILE"}},
    };
}

Table administration() {
    return {
        {"disable_multicast", boolean(&S::disable_multicast), "serve no multicast"},
        {"use_mfttop", boolean(&S::use_mfttop), "set MulticastFDBTop on switches that have it"},
        {"consolidate_ipv6_snm_req", boolean(&S::consolidate_ipv6_snm_req), "let IPv6 solicited-node groups share an MLID", {0, "consolidate_ipv6_snm_req"}},
        {"ipoib_mcgroup_creation_validation", boolean(&S::ipoib_mcgroup_creation_validation), "a new IP group must match its broadcast group"},
        {"mcgroup_join_validation", boolean(&S::mcgroup_join_validation), "a join must match its group"},
        {"drop_event_subscriptions", boolean(&S::drop_event_subscriptions), "forget the subscriptions of a port that leaves"},
        {"use_original_extended_sa_rates_only", boolean(&S::use_original_extended_sa_rates_only), "use no rate code above 18"},
        hiding_default({"max_rate_enum", limit(&S::max_rate_enum, 2, 63), "the newest rate code in SA records"}),
        {"sm_assigned_guid", code(&S::sm_assigned_guid, 255), "a byte of the alias GUIDs that the manager makes up"},
        {"enable_quirks", boolean(&S::enable_quirks), "limit paths to Tavor adapters to 1024 bytes"},
        hiding_default({"sa_enhanced_trust_model", boolean(&S::sa_enhanced_trust_model), "without sa_key, serve only what hosts need"}),
        hiding_default({"sa_etm_allow_untrusted_proxy_requests", boolean(&S::sa_etm_allow_untrusted_proxy_requests), "let such a host act for another port"}),
        hiding_default({"sa_etm_allow_untrusted_guidinfo_rec", boolean(&S::sa_etm_allow_untrusted_guidinfo_rec), "let such a host set its alias GUIDs"}),
        hiding_default({"sa_etm_max_num_mcgs", limit(&S::sa_etm_max_num_mcgs, 0, kAny), "its most memberships; 0 for the usual limit"}),
        hiding_default({"sa_etm_max_num_srvcs", limit(&S::sa_etm_max_num_srvcs, 0, kAny), "its most services; 0 for the usual limit"}),
        hiding_default({"sa_etm_max_num_event_subs", limit(&S::sa_etm_max_num_event_subs, 0, kAny), "its most subscriptions; 0 for the usual limit"}),
        differing(hiding_default({"sa_check_sgid_spoofing", boolean(&S::sa_check_sgid_spoofing), "drop SA requests that carry another port's GID"}),
            "a GID that no port has passes, unless `sa_enhanced_trust_model` is set"),
    };
}

Table qos_group(const std::string& prefix, QosSettings S::*group) {
    return {
        {prefix + "high_limit", capped(high_limit(group), 255), "VLHighLimit"},
        {prefix + "vlarb_high", vl_arbitration(group, &QosSettings::vlarb_high), "the high-priority arbitration table"},
        {prefix + "vlarb_low", vl_arbitration(group, &QosSettings::vlarb_low), "the low-priority arbitration table"},
        {prefix + "sl2vl", sl2vl(group), "the VL of each SL"},
        {prefix + "max_vls", ignored()},
    };
}

Option engine_input(const char* key, Kind kind, char letter, std::string_view help) {
    return {key, engine_file(key, kind), help, {letter, key, "FILE"}};
}

Table engines() {
    return {
        differing({"routing_engine", engine_list(), "engines to try, in order (auto)", {'R', "routing_engine", "LIST"}},
            "the default and last resort is `auto`, and a routing that can deadlock is passed over"),
        own({"allow_credit_loops", boolean(&S::allow_credit_loops), "keep a routing that can deadlock", {0, "allow_credit_loops"}}),
        own({"routing_timeout", number(&S::routing_timeout, 0, 86400), "seconds after which an engine counts as hung; 0 grows with the fabric"}),
        own({"plugin_directory", plugin_directories(), "where to look for engines first", {0, "plugin_directory", "DIR"}}),
        own({"engine_options", free_engine_options(), "settings of other people's engines", {0, "engine_options", "K=V,..."}}),
        engine_input("root_guid_file", Kind::guid_file, 'a', "GUIDs of the root switches"),
        engine_input("cn_guid_file", Kind::guid_file, 'u', "port GUIDs of the compute nodes"),
        engine_input("io_guid_file", Kind::guid_file, 'G', "port GUIDs of the I/O nodes"),
        engine_input("guid_routing_order_file", Kind::guid_file, 'X', "port GUIDs to route first"),
        engine_input("lfts_file", Kind::text_file, 'U', "tables for the file engine"),
        hiding_default(engine_input("torus_config", Kind::text_file, 0, "the shape of the torus, for torus-2QoS")),
        {"lash_start_vl", engine_number("lash_start_vl", 15, 0), "the first VL that lash uses", {0, "lash_start_vl", "VL"}},
        {"nue_max_num_vls", capped(engine_number("nue_max_num_vls", 15, 1), 15), "the most VLs that nue uses", {0, "nue_max_num_vls", "N"}},
    };
}

Table operation() {
    return {
        {"log_file", path(&S::log_file), "a path, stdout or stderr", {'f', "log_file", "FILE"}, kAtRestart},
        differing({"log_flags", capped_code(&S::log_flags, 255), "1 errors, 2 info, 4 verbose, 8 debug", {'D', "D", "MASK"}},
            "0x10 and 0x20 add nothing"),
        {"log_max_size", limit(&S::log_max_size, 0, kAny), "empty the log at this size; 0 for never", {'L', "log_limit", "MB"}},
        {"accum_log_file", boolean(&S::accum_log_file), "append to the log; -e empties it at start", {'e', "erase_log_file", {}, "FALSE"}},
        {"log_prefix", optional_path(&S::log_prefix), "text before each syslog line", {0, "log_prefix", "TEXT"}},
        hiding_default({"dump_files_dir", optional_path(&S::dump_files_dir), "where dump files go; $OSM_TMP_DIR or /var/log", {0, "dump_files_dir", "DIR"}}),
        differing({"sa_db_file", optional_path(&S::sa_db_file), "an SA dump to start from", {'S', "sadb_file", "FILE"}},
            "it is read at start, unless Weft's own stored registrations are newer"),
        {"sa_db_dump", boolean(&S::sa_db_dump), "write opensm-sa.dump"},
        {"node_name_map_name", optional_path(&S::node_name_map_name), "names to use in place of node descriptions"},
        differing({"daemon", boolean(&S::daemon), "go to the background", {'B', "daemon"}, kAtRestart},
            "ignored under systemd; the parent waits until the daemon has started, and reports a failure"),
        differing({"console", console_mode(), "off, local (standard input) or loopback (TCP)", {'q', "console", "MODE"}, kAtRestart},
            "`socket` means `loopback`"),
        {"console_port", number(&S::console_port, 0, 65535), "the TCP port of the loopback console", {'C', "console-port", "PORT"}, kAtRestart},
        own({"http_listen", listen_address(&S::http_listen), "serve the map, metrics and reports there", {0, "http_listen", "[ADDRESS:]PORT"}, kAtRestart}),
        own({"http_hosts", optional_path(&S::http_hosts), "the names that HTTP clients may call this machine by", {}, kAtRestart}),
        own({"ufm_listen", listen_address(&S::ufm_listen), "serve UFM's REST API for ib-kubernetes there", {}, kAtRestart}),
        own({"ufm_certificate_file", optional_path(&S::ufm_certificate_file), "that listener's certificate chain", {}, kAtRestart}),
        own({"ufm_private_key_file", optional_path(&S::ufm_private_key_file), "the private key of that certificate", {}, kAtRestart}),
        own({"ufm_users_file", optional_path(&S::ufm_users_file), "that listener's users and their hashed passwords", {}, kAtRestart}),
    };
}

/// NVIDIA's files ask for both features by default, so its keys count only beside one of our own.
Table untried_features() {
    Table table{
        differing({"virt_enabled", limit(&S::virt_enabled, 0, 2), "0 leaves virtual ports alone, 1 switches them off, 2 on"}, "it needs `virtual_ports`"),
        {"virt_max_ports_in_process", limit(&S::virt_max_ports_in_process, 0, kAny), "physical ports to handle at once; 0 for no limit"},
        {"virt_default_hop_limit", limit(&S::virt_default_hop_limit, 0, 255), "the HopLimit of paths to and from virtual ports"},
        {"enable_virt_rec_ext", boolean(&S::enable_virt_rec_ext), "list virtual ports that have a LID in node and port records"},
        differing({"ar_mode", limit(&S::ar_mode, 0, 3), "0 keeps switches from choosing ports by load"}, "it needs `adaptive_routing`; 2 and 3 mean 1, without notifications"),
        differing({"shield_mode", limit(&S::shield_mode, 0, 3), "0 keeps switches from leaving a dead port by themselves"}, "it needs `adaptive_routing`; 2 and 3 mean 1, without notifications"),
        {"ar_sl_mask", code(&S::ar_sl_mask, 0xffff), "a bit for each SL that is routed adaptively"},
        {"ar_transport_mask", code(&S::ar_transport_mask, 0xf), "bits 0 to 3 do that for UD, RC, UC and DC"},
        {"enable_ar_by_device_cap", boolean(&S::enable_ar_by_device_cap), "keep routes static to hosts that need packets in order"},
    };
    for (Option& option : table) {
        option.is_nvidias = true;
        option.hides_default = true;
    }
    table.push_back(own({"virtual_ports", boolean(&S::virtual_ports), "set up the virtual ports of NVIDIA's adapters"}));
    table.push_back(own({"adaptive_routing", boolean(&S::adaptive_routing), "program adaptive routing on NVIDIA's switches"}));
    return table;
}

/// Those of NVIDIA's other keys that change how a fabric behaves. The rest are unknown, and share one warning.
Table vendor_features() {
    Table table{
        {"sharp_enabled", not_implemented("0|1"), "SHARP is not switched on"},
        {"plugin_name", not_implemented(""), "the plugin is not loaded"},
        {"mlnx_congestion_control", not_implemented("0|1"), "NVIDIA's congestion control is not set up"},
        {"tenants_policy_enabled", not_implemented("FALSE"), "tenants are not kept apart; use partitions"},
        {"topo_config_enabled", not_implemented("FALSE"), "every link is used, expected or not"},
        {"held_back_sw_file", not_implemented(""), "those switches carry routes"},
        {"rch_policy_file", not_implemented(""), "one engine routes the whole fabric"},
        {"enhanced_qos_policy_file", not_implemented(""), "no rates are limited"},
    };
    for (Option& option : table) option.is_nvidias = true;
    return table;
}

Table routing_hints() {
    const auto file = [](const char* key, Flag flag, std::string_view help) { return Option{key, engine_file(key, Kind::guid_file), help, flag}; };
    const auto toggle = [](const char* key, Flag flag, std::string_view help) { return Option{key, engine_switch(key), help, flag}; };
    return {
        file("ids_guid_file", {'m', "ids_guid_file", "FILE"}, "ranks that replace GUIDs where updn breaks ties"),
        differing(file("port_search_ordering_file", {'O', "port_search_ordering_file", "FILE"}, "the order in which ports are tried"),
            "for `dor`, the first switch of the file gives the order of dimensions for all"),
        differing(file("hop_weights_file", {'w', "hop_weights_file", "FILE"}, "the cost of leaving by a port"),
            "weights choose among the engine's paths, and never make a path longer"),
        file("port_prof_ignore_file", {'i', "ignore_guids", "FILE"}, "ports whose load does not count"),
        {"lid_matrix_dump_file", engine_file("lid_matrix_dump_file", Kind::text_file), "hop counts for the file engine", {'M', "lid_matrix_file", "FILE"}},
        differing({"scatter_ports", engine_number("scatter_ports", 0xffffffff, 0), "a seed for the choice among equal ports", {0, "scatter-ports", "SEED"}},
            "it decides only between ports of equal end-to-end load"),
        differing(toggle("port_shifting", {0, "port-shifting"}, "have each switch start at another port"),
            "it decides only between ports of equal end-to-end load"),
        differing(toggle("guid_routing_order_no_scatter", {0, "guid_routing_order_no_scatter"}, "do not scatter the routes to the listed ports"),
            "it covers all hosts on the switches of the listed ports"),
        differing(toggle("port_profile_switch_nodes", {}, "balance the routes to switches too"), "those routes are placed after the hosts'"),
        differing({"avoid_throttled_links", boolean(&S::avoid_throttled_links), "keep routes off links that trained too slow"}, "it works with every engine"),
        {"connect_roots", ignored(), "all switches always reach each other", {'z', "connect_roots"}},
        {"max_reverse_hops", ignored(), "I/O nodes always reach each other", {'H', "max_reverse_hops", "N"}},
        {"quasi_ftree_indexing", ignored(), "`ftree` routes such trees as they are"},
        {"do_mesh_analysis", ignored(), "`lash` needs no such help", {0, "do_mesh_analysis"}},
        {"nue_include_switches", ignored(), "routes to switches are always made, and the status says whether they are safe"},
        {"use_ucast_cache", ignored(), "only routes that broke ever move", {'A', "ucast_cache"}},
    };
}

Table counters() {
    return {
        {"perfmgr", boolean(&S::perfmgr), "read the ports' counters", {0, "perfmgr"}},
        {"perfmgr_sweep_time_s", limit(&S::perfmgr_sweep_time_s, 1, 65535), "the time between rounds of that", {0, "perfmgr_sweep_time_s", "SECONDS"}},
        differing({"perfmgr_max_outstanding_queries", limit(&S::perfmgr_max_outstanding_queries, 0, kAny), "devices to read at once"}, "at most 64"),
        differing({"perfmgr_redir", boolean(&S::perfmgr_redir), "follow an agent that redirects"}, "only to a LID and QP, not to another P_Key or Q_Key"),
        {"perfmgr_ignore_cas", boolean(&S::perfmgr_ignore_cas), "read no adapters"},
        {"perfmgr_rm_nodes", boolean(&S::perfmgr_rm_nodes), "forget the counters of nodes that leave"},
        {"perfmgr_log_errors", boolean(&S::perfmgr_log_errors), "log the links with errors"},
        {"perfmgr_query_cpi", boolean(&S::perfmgr_query_cpi), "ask devices for 64-bit counters and XmitWait"},
        {"perfmgr_xmit_wait_log", boolean(&S::perfmgr_xmit_wait_log), "log congested ports"},
        {"perfmgr_xmit_wait_threshold", limit(&S::perfmgr_xmit_wait_threshold, 0, 0xffffffff), "the XmitWait in a round that counts as congested"},
        own({"drain_error_rate", limit(&S::drain_error_rate, 0, kAny), "drain a redundant link above this many errors a minute"}),
        own({"history_days", limit(&S::history_days, 0, 3650), "keep events, topology and counters for so long; 0 keeps none"}),
        own({"history_size_mb", limit(&S::history_size_mb, 4, 1048576), "the most that the history may take, in MiB"}),
        own({"history_dir", optional_path(&S::history_dir), "where the history is kept, if not with the state", {}, kAtRestart}),
        own({"expected_topology", optional_path(&S::expected_topology), "the cabling that doctor compares the fabric with"}),
    };
}

Table missing_operation() {
    return {
        {"exit_on_fatal", ignored(), "no fabric makes Weft exit", {'y', "stay_on_fatal", {}, "FALSE"}},
        {"event_plugin_name", not_implemented(""), "the plugin is not loaded"},
        {"event_db_dump_file", not_implemented(""), "`weftctl errors` and the metrics show the counters"},
        {"force_log_flush", ignored(), "every line is flushed"},
        {"use_optimized_slvl", ignored(), "the all-ports Set is used wherever a switch has it"},
        {kForeignKeys, ignored(), "in `weft.yaml` it holds the lines that Weft does not know, for `-c` to write back"},
    };
}

/// OpenSM's own tuning, and the details of features that get one warning as a whole.
Table unused() {
    Table table;
    for (const char* key : {
             "max_wire_smps2", "max_smps_timeout",
             "max_msg_fifo_timeout", "single_thread", "fsync_high_avail_files",
             "per_module_logging_file", "event_plugin_options"})
        table.push_back({key, ignored()});
    return table;
}
// clang-format on

Table whole_table() {
    Table table;
    for (const Table& part :
         {identity(), sweeping(), ports(), policies(), administration(), qos_group("qos_", &S::qos_all),
          qos_group("qos_ca_", &S::qos_ca), qos_group("qos_swe_", &S::qos_swe), qos_group("qos_sw0_", &S::qos_sw0),
          qos_group("qos_rtr_", &S::qos_rtr), engines(), operation(), untried_features(), vendor_features(),
          routing_hints(), congestion_options(), counters(), missing_operation(), unused()})
        table.insert(table.end(), part.begin(), part.end());
    return table;
}

}  // namespace

std::span<const Option> option_table() {
    static const Table table = whole_table();
    return table;
}

}  // namespace weft::config
