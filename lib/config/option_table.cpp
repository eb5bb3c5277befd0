// To make a key work, replace its `not_implemented` by a binding, and add it to etc/weft.yaml and the manual.
#include <limits>

#include "config/bindings.hpp"

namespace weft::config {
namespace {

using namespace bindings;
using Table = std::vector<Option>;
using S = Settings;

constexpr unsigned kAny = std::numeric_limits<std::int32_t>::max();
constexpr Applies kAtRestart = Applies::at_restart;

// clang-format off
Table identity() {
    return {
        {"guid", hexadecimal(&S::guid), "the local port; 0 takes the first with a link", {'g', "guid", "GUID"}, kAtRestart},
        {"subnet_prefix", hexadecimal(&S::subnet_prefix), "the GID prefix", {0, "subnet_prefix", "HEX"}, kAtRestart},
        {"lmc", number(&S::lmc, 0, 7), "give each end port 2^N LIDs", {'l', "lmc", "N"}, kAtRestart},
        {"lmc_esp0", boolean(&S::lmc_esp0), "apply lmc to enhanced switch ports 0 too"},
        {"reassign_lids", boolean(&S::reassign_lids), "assign all LIDs afresh", {'r', "reassign_lids"}},
        {"honor_guid2lid_file", boolean(&S::honor_guid2lid_file), "prefer remembered LIDs to those found", {'x', "honor_guid2lid"}},
        {"sm_priority", number(&S::sm_priority, 0, 15), "rank among managers, 0 to 15", {'p', "priority", "N"}},
        {"sm_sl", number(&S::sm_sl, 0, 15), "the SL on which ports reach the manager", {0, "sm_sl", "SL"}},
        {"sm_key", hexadecimal(&S::sm_key, Kind::secret), "the key between managers", {'k', "smkey", "KEY"}},
        {"sa_key", hexadecimal(&S::sa_key, Kind::secret), "the key of trusted SA requests"},
        {"m_key", hexadecimal(&S::m_key, Kind::secret), "the key that protects ports from other managers"},
        {"m_key_protection_level", number(&S::m_key_protection_level, 0, 3), "0 guards Sets, 1 hides the key, 2 guards Gets"},
        {"m_key_lease_period", number(&S::m_key_lease_period, 0, 65535), "seconds until an abandoned port drops its protection"},
        {"m_key_lookup", boolean(&S::m_key_lookup), "also try the keys in guid2mkey"},
        {"sminfo_polling_timeout", number(&S::sminfo_polling_timeout, 1, kAny), "milliseconds between polls of the master"},
        {"polling_retry_number", number(&S::polling_retry_number, 0, kAny), "polls that a master may miss"},
    };
}

Table sweeping() {
    return {
        {"sweep_interval", number(&S::sweep_interval, 0, kAny), "time between sweeps; 0 for none", {'s', "sweep", "SECONDS"}},
        {"sweep_on_trap", boolean(&S::sweep_on_trap), "sweep when a switch reports a change"},
        {"force_heavy_sweep", boolean(&S::force_heavy_sweep), "read the whole fabric in every sweep"},
        {"transaction_timeout", number(&S::transaction_timeout, 1, 3'600'000), "time to wait for an SMP's answer", {'t', "timeout", "MS"}},
        {"transaction_retries", number(&S::transaction_retries, 0, 1000), "times to send an SMP again", {0, "retries", "N"}},
        {"max_wire_smps", number(&S::max_wire_smps, 0, kAny), "SMPs under way in all; 0 for no limit", {'n', "maxsmps", "N"}},
        {"max_smps_per_device", number(&S::max_smps_per_device, 1, 1024), "SMPs under way to one device"},
    };
}

Table ports() {
    return {
        {"max_op_vls", number(&S::max_op_vls, 1, 5), "the most data VLs on a link, as a code"},
        {"subnet_timeout", number(&S::subnet_timeout, 0, 31), "SubnetTimeout, and the lifetime in path records"},
        {"packet_life_time", number(&S::packet_life_time, 0, 31), "how long a packet may stay in a switch"},
        {"head_of_queue_lifetime", number(&S::head_of_queue_lifetime, 0, 31), "HOQLife between switches"},
        {"leaf_head_of_queue_lifetime", number(&S::leaf_head_of_queue_lifetime, 0, 31), "HOQLife towards hosts"},
        {"vl_stall_count", number(&S::vl_stall_count, 0, 7), "VLStallCount between switches"},
        {"leaf_vl_stall_count", number(&S::leaf_vl_stall_count, 0, 7), "VLStallCount towards hosts"},
        {"local_phy_errors_threshold", number(&S::local_phy_errors_threshold, 0, 15), "LocalPhyErrors"},
        {"overrun_errors_threshold", number(&S::overrun_errors_threshold, 0, 15), "OverrunErrors"},
        {"fdr10", fdr10_mode(), "0 sends no vendor SMPs"},
        {"no_clients_rereg", boolean(&S::no_clients_rereg), "never ask hosts to register again"},
        {"babbling_port_policy", boolean(&S::babbling_port_policy), "disable a port that floods us with error traps"},
        {"qos", boolean(&S::qos), "program SL2VL and VL arbitration", {'Q', "qos"}},
    };
}

Table policies() {
    return {
        {"partition_config_file", optional_path(&S::partition_config_file), "the partitions", {'P', "Pconfig", "FILE"}},
        {"partitions", partition_list(), "the partitions, in place of that file"},
        {"part_enforce", enforcement(), "switches check P_Keys: both, in, out or off", {'Z', "part_enforce", "MODE"}},
        {"no_partition_enforcement", boolean(&S::no_partition_enforcement), "the same as part_enforce off", {'N', "no_part_enforce"}},
        {"allow_both_pkeys", boolean(&S::allow_both_pkeys), "give a member with =both two P_Keys", {'W', "allow_both_pkeys"}},
        {"keep_pkey_indexes", boolean(&S::keep_pkey_indexes), "leave each P_Key at its index"},
        {"qos_policy_file", optional_path(&S::qos_policy_file), "the SLs and limits of paths; needs -Q", {'Y', "qos_policy_file", "FILE"}},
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
        {"max_rate_enum", number(&S::max_rate_enum, 2, 63), "the newest rate code in SA records"},
        {"sm_assigned_guid", number(&S::sm_assigned_guid, 0, 255), "a byte of the alias GUIDs that the manager makes up"},
        {"enable_quirks", boolean(&S::enable_quirks), "limit paths to Tavor adapters to 1024 bytes"},
    };
}

Table qos_group(const std::string& prefix, QosSettings S::*group) {
    return {
        {prefix + "high_limit", high_limit(group), "VLHighLimit"},
        {prefix + "vlarb_high", vl_arbitration(group, &QosSettings::vlarb_high), "the high-priority arbitration table"},
        {prefix + "vlarb_low", vl_arbitration(group, &QosSettings::vlarb_low), "the low-priority arbitration table"},
        {prefix + "sl2vl", sl2vl(group), "the VL of each SL"},
        {prefix + "max_vls", ignored()},
    };
}

Option engine_input(const char* key, Kind kind, char letter, std::string_view help) {
    return {key, engine_file(key, kind), help, {letter, key, "FILE"}};
}

Table routing_and_log() {
    return {
        {"routing_engine", engine_list(), "engines to try, in order (auto)", {'R', "routing_engine", "LIST"}},
        {"allow_credit_loops", boolean(&S::allow_credit_loops), "keep a routing that can deadlock", {0, "allow_credit_loops"}},
        {"plugin_directory", plugin_directories(), "where to look for engines first", {0, "plugin_directory", "DIR"}},
        {"engine_options", free_engine_options(), "settings of other people's engines", {0, "engine_options", "K=V,..."}},
        engine_input("root_guid_file", Kind::guid_file, 'a', "GUIDs of the root switches"),
        engine_input("cn_guid_file", Kind::guid_file, 'u', "port GUIDs of the compute nodes"),
        engine_input("io_guid_file", Kind::guid_file, 'G', "port GUIDs of the I/O nodes"),
        engine_input("guid_routing_order_file", Kind::guid_file, 'X', "port GUIDs to route first"),
        engine_input("lfts_file", Kind::text_file, 'U', "tables for the file engine"),
        engine_input("torus_config", Kind::text_file, 0, "the shape of the torus, for torus-2QoS"),
        {"lash_start_vl", engine_number("lash_start_vl", 0, 15), "the first VL that lash uses", {0, "lash_start_vl", "VL"}},
        {"nue_max_num_vls", engine_number("nue_max_num_vls", 0, 15), "the most VLs that nue uses", {0, "nue_max_num_vls", "N"}},
        {"log_file", path(&S::log_file), "a path, stdout or stderr", {'f', "log_file", "FILE"}, kAtRestart},
        {"log_flags", number(&S::log_flags, 0, 255), "1 errors, 2 info, 4 verbose, 8 debug", {'D', "D", "MASK"}},
    };
}

Table missing_subnet_features() {
    return {
        {"force_link_speed", not_implemented("15|0"), "links keep their speed"},
        {"force_link_speed_ext", not_implemented("31|0"), "links keep their speed"},
        {"force_link_width", not_implemented("255|0"), "links keep their width"},
        {"ignore_other_sm", not_implemented("FALSE"), "Weft stays standby beside another master"},
        {"sm_inactive", not_implemented("FALSE"), "Weft starts as an active manager", {'I', "inactive"}},
        {"sa_db_file", not_implemented(""), {}, {'S', "sadb_file", "FILE"}},
        {"sa_db_dump", not_implemented("FALSE")},
        {"virt_enabled", not_implemented("0|1"), "virtual ports are not set up"},
        {"sharp_enabled", not_implemented("0|1"), "SHARP is not switched on"},
    };
}

Table missing_routing_hints() {
    return {
        {"connect_roots", ignored(), {}, {'z', "connect_roots"}},
        {"scatter_ports", not_implemented("0"), {}, {0, "scatter-ports", "SEED"}},
        {"port_shifting", not_implemented("FALSE"), {}, {0, "port-shifting"}},
        {"ids_guid_file", not_implemented(""), {}, {'m', "ids_guid_file", "FILE"}},
        {"port_search_ordering_file", not_implemented(""), {}, {'O', "port_search_ordering_file", "FILE"}},
        {"hop_weights_file", not_implemented(""), {}, {'w', "hop_weights_file", "FILE"}},
        {"port_prof_ignore_file", not_implemented(""), {}, {'i', "ignore_guids", "FILE"}},
        {"lid_matrix_dump_file", not_implemented(""), {}, {'M', "lid_matrix_file", "FILE"}},
        {"guid_routing_order_no_scatter", not_implemented("FALSE"), {}, {0, "guid_routing_order_no_scatter"}},
        {"port_profile_switch_nodes", not_implemented("FALSE")},
        {"max_reverse_hops", not_implemented("0"), {}, {'H', "max_reverse_hops", "N"}},
        {"quasi_ftree_indexing", not_implemented("FALSE")},
        {"do_mesh_analysis", not_implemented("FALSE"), {}, {0, "do_mesh_analysis"}},
        {"nue_include_switches", not_implemented("FALSE")},
        {"avoid_throttled_links", not_implemented("FALSE")},
    };
}

Table missing_operation() {
    return {
        {"daemon", not_implemented("FALSE"), "weftd stays in the foreground"},
        {"exit_on_fatal", ignored(), {}, {'y', "stay_on_fatal", {}, "FALSE"}},
        {"log_max_size", not_implemented("0"), "rotate the log and send SIGUSR1", {'L', "log_limit", "MB"}},
        {"accum_log_file", not_implemented("TRUE"), "the log is appended to", {'e', "erase_log_file", {}, "FALSE"}},
        {"log_prefix", not_implemented(""), {}, {0, "log_prefix", "TEXT"}},
        {"dump_files_dir", not_implemented("/var/log/|/var/log"), "no dump files are written", {0, "dump_files_dir", "DIR"}},
        {"node_name_map_name", not_implemented(""), "nodes go by their descriptions"},
        {"console", not_implemented("off"), "use weftctl", {'q', "console", "MODE"}},
        {"console_port", ignored(), {}, {'C', "console-port", "PORT"}},
        {"event_plugin_name", not_implemented(""), "the plugin is not loaded"},
        {"perfmgr", not_implemented("FALSE"), "no port counters are collected", {0, "perfmgr"}},
        {"perfmgr_sweep_time_s", ignored(), {}, {0, "perfmgr_sweep_time_s", "SECONDS"}},
        {"congestion_control", not_implemented("FALSE"), "congestion control is not set up", {0, "congestion_control"}},
        {"cc_key", not_implemented("0", Kind::secret), {}, {0, "cc_key", "KEY"}},
        {"use_ucast_cache", ignored(), {}, {'A', "ucast_cache"}},
    };
}

/// OpenSM's own tuning, and the details of features that get one warning as a whole.
Table unused() {
    Table table;
    for (const char* key : {
             "force_log_flush", "use_optimized_slvl", "max_wire_smps2", "max_smps_timeout", "long_transaction_timeout",
             "max_msg_fifo_timeout", "single_thread", "fsync_high_avail_files", "suppress_sl2vl_mad_status_errors",
             "per_module_logging_file", "event_plugin_options", "event_db_dump_file", "perfmgr_redir",
             "perfmgr_max_outstanding_queries", "perfmgr_ignore_cas", "perfmgr_rm_nodes", "perfmgr_log_errors",
             "perfmgr_query_cpi", "perfmgr_xmit_wait_log", "perfmgr_xmit_wait_threshold", "cc_max_outstanding_mads", "cc_cct"})
        table.push_back({key, ignored()});
    for (const char* key : {"control_map", "victim_mask", "credit_mask", "threshold", "packet_size", "marking_rate",
                            "credit_starvation_threshold", "credit_starvation_return_delay"})
        table.push_back({std::string("cc_sw_cong_setting_") + key, ignored()});
    for (const char* key : {"port_control", "control_map", "ccti_timer", "ccti_increase", "trigger_threshold", "ccti_min"})
        table.push_back({std::string("cc_ca_cong_setting_") + key, ignored()});
    return table;
}
// clang-format on

Table whole_table() {
    Table table;
    for (const Table& part :
         {identity(), sweeping(), ports(), policies(), administration(), qos_group("qos_", &S::qos_all),
          qos_group("qos_ca_", &S::qos_ca), qos_group("qos_swe_", &S::qos_swe), qos_group("qos_sw0_", &S::qos_sw0),
          qos_group("qos_rtr_", &S::qos_rtr), routing_and_log(), missing_subnet_features(), missing_routing_hints(),
          missing_operation(), unused()})
        table.insert(table.end(), part.begin(), part.end());
    return table;
}

}  // namespace

std::span<const Option> option_table() {
    static const Table table = whole_table();
    return table;
}

}  // namespace weft::config
