// The settings as plain, checked values. Members bear the names of their keys.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "policy/prefix_routes.hpp"
#include "routing/host/router.hpp"

namespace weft {

class Fabric;

namespace policy {
struct Congestion;
struct Partitions;
class QosPolicy;
}  // namespace policy

/// The directions in which switch ports check the P_Keys of the hosts' packets.
enum class Enforcement { both, in, out, off };

enum class ConsoleMode { off, local, loopback };

struct VlWeight {
    std::uint8_t vl = 0;
    std::uint8_t weight = 0;
    bool operator==(const VlWeight&) const = default;
};

/// One group of `qos_*` keys. What is unset falls back to the general group, then to built-in values.
struct QosSettings {
    std::optional<std::uint8_t> high_limit;
    std::optional<std::vector<VlWeight>> vlarb_high;
    std::optional<std::vector<VlWeight>> vlarb_low;
    std::optional<std::array<std::uint8_t, 16>> sl2vl;
};

struct Settings {
    std::uint64_t guid = 0;
    /// The ports after the first, where `guid` is a list.
    std::vector<std::uint64_t> spare_guids;
    std::uint64_t subnet_prefix = 0xfe80000000000000;
    unsigned lmc = 0;
    bool lmc_esp0 = false;
    bool reassign_lids = false;
    bool honor_guid2lid_file = false;

    unsigned sm_priority = 0;
    unsigned master_sm_priority = 0;
    unsigned sm_sl = 0;
    std::uint64_t sm_key = 1;
    std::uint64_t sa_key = 1;
    std::uint64_t m_key = 0;
    unsigned m_key_protection_level = 0;
    unsigned m_key_lease_period = 0;
    bool m_key_lookup = true;
    bool m_key_per_port = false;
    std::string manager_secret_file;
    /// What that file holds, or empty. It is a key.
    std::string manager_secret;
    unsigned sminfo_polling_timeout = 10000;
    unsigned polling_retry_number = 4;
    bool ignore_other_sm = false;
    bool sm_inactive = false;
    /// Port GUIDs. Unset, any manager counts; an empty list allows no other.
    std::optional<std::vector<std::uint64_t>> allowed_sm_guids;

    unsigned sweep_interval = 10;
    bool sweep_on_trap = true;
    bool force_heavy_sweep = false;
    unsigned transaction_timeout = 200;
    unsigned long_transaction_timeout = 500;
    unsigned transaction_retries = 3;
    /// 0 means no limit.
    unsigned max_wire_smps = 32;
    unsigned max_smps_per_device = 2;

    unsigned max_op_vls = 5;
    unsigned subnet_timeout = 18;
    unsigned packet_life_time = 0x12;
    unsigned head_of_queue_lifetime = 0x12;
    unsigned leaf_head_of_queue_lifetime = 0x10;
    unsigned vl_stall_count = 7;
    unsigned leaf_vl_stall_count = 7;
    unsigned local_phy_errors_threshold = 8;
    unsigned overrun_errors_threshold = 8;
    unsigned force_link_speed = 15;
    unsigned force_link_speed_ext = 31;
    unsigned force_link_width = 255;
    /// 0: send no vendor SMPs.
    unsigned fdr10 = 1;
    bool no_clients_rereg = false;
    bool babbling_port_policy = false;

    bool qos = false;
    bool suppress_sl2vl_mad_status_errors = false;
    QosSettings qos_all;
    QosSettings qos_ca;
    QosSettings qos_swe;
    QosSettings qos_sw0;
    QosSettings qos_rtr;

    std::string partition_config_file = "/etc/opensm/partitions.conf";
    /// Null if nothing defines any, but never once a manager has adopted the settings.
    std::shared_ptr<const policy::Partitions> partitions;
    Enforcement part_enforce = Enforcement::both;
    bool no_partition_enforcement = false;
    bool allow_both_pkeys = false;
    bool keep_pkey_indexes = true;
    std::string qos_policy_file = "/etc/opensm/qos-policy.conf";
    /// Null without `qos` or without a policy.
    std::shared_ptr<const policy::QosPolicy> qos_policy;
    std::string prefix_routes_file = "/etc/opensm/prefix-routes.conf";
    std::vector<policy::PrefixRoute> prefix_routes;

    bool use_mfttop = true;
    bool disable_multicast = false;
    bool consolidate_ipv6_snm_req = false;
    bool ipoib_mcgroup_creation_validation = true;
    bool mcgroup_join_validation = true;
    bool drop_event_subscriptions = false;
    bool use_original_extended_sa_rates_only = false;
    bool enable_quirks = false;
    unsigned max_rate_enum = 63;
    unsigned sm_assigned_guid = 0;
    std::string sa_db_file;
    bool sa_db_dump = false;
    bool sa_enhanced_trust_model = false;
    bool sa_etm_allow_untrusted_proxy_requests = true;
    bool sa_etm_allow_untrusted_guidinfo_rec = true;
    /// For each port. 0 means no limit.
    unsigned sa_etm_max_num_mcgs = 0;
    unsigned sa_etm_max_num_srvcs = 0;
    unsigned sa_etm_max_num_event_subs = 0;
    bool sa_check_sgid_spoofing = true;

    bool perfmgr = false;
    unsigned perfmgr_sweep_time_s = 180;
    unsigned perfmgr_max_outstanding_queries = 500;
    bool perfmgr_redir = true;
    bool perfmgr_ignore_cas = false;
    bool perfmgr_rm_nodes = true;
    bool perfmgr_log_errors = true;
    bool perfmgr_query_cpi = true;
    bool perfmgr_xmit_wait_log = false;
    unsigned perfmgr_xmit_wait_threshold = 65535;
    /// Errors a minute. 0 for never.
    unsigned drain_error_rate = 0;

    /// 0 keeps no history.
    unsigned history_days = 30;
    unsigned history_size_mb = 1024;
    /// Empty for the folder of the state.
    std::string history_dir;
    std::string expected_topology;
    /// What that file holds, or null.
    std::shared_ptr<const Fabric> expected_fabric;

    bool congestion_control = false;
    std::uint64_t cc_key = 0;
    unsigned cc_max_outstanding_mads = 500;
    /// The other `cc_*` keys. Null while none is set.
    std::shared_ptr<const policy::Congestion> congestion;

    /// `routing_engine` and the engines' options, with the files that they name already read.
    routing::RouterSettings routing;
    /// As configured. Loading merges these two into `routing`.
    std::vector<std::string> plugin_directory;
    std::vector<routing::Option> engine_options;

    bool allow_credit_loops = false;
    unsigned routing_timeout = 0;
    bool avoid_throttled_links = false;

    bool virtual_ports = false;
    /// 0 leaves the ports alone, 1 switches virtualization off, and 2 on.
    unsigned virt_enabled = 2;
    unsigned virt_max_ports_in_process = 64;
    unsigned virt_default_hop_limit = 2;
    bool enable_virt_rec_ext = true;

    bool adaptive_routing = false;
    /// For both modes, 0 is off and all else is on.
    unsigned ar_mode = 3;
    unsigned shield_mode = 3;
    unsigned ar_sl_mask = 0xffff;
    /// Bits 0 to 3 are UD, RC, UC and DC.
    unsigned ar_transport_mask = 0xa;
    bool enable_ar_by_device_cap = true;

    std::string log_file = "/var/log/opensm.log";
    unsigned log_flags = 0x03;
    unsigned log_max_size = 0;
    bool accum_log_file = true;
    std::string log_prefix;
    /// Empty for OpenSM's default, which depends on the environment.
    std::string dump_files_dir;
    std::string node_name_map_name;
    /// By node GUID. Null without a map.
    std::shared_ptr<const std::unordered_map<Guid, std::string>> node_names;
    bool daemon = false;
    ConsoleMode console = ConsoleMode::off;
    unsigned console_port = 10000;
    /// Empty for no listener.
    std::string http_listen;
    /// Further names that a request's Host header may have, between commas.
    std::string http_hosts;
    /// Empty for no listener.
    std::string ufm_listen;
    std::string ufm_certificate_file;
    std::string ufm_private_key_file;
    std::string ufm_users_file;

    bool runs_virtual_ports() const { return virtual_ports && virt_enabled == 2; }
    bool runs_adaptive_routing() const { return adaptive_routing && (ar_mode != 0 || shield_mode != 0); }
    bool excludes_manager(std::uint64_t port) const {
        return allowed_sm_guids && std::ranges::count(*allowed_sm_guids, port) == 0;
    }
    /// The operator has said who the managers are, by a secret or a list.
    bool vouches_for_managers() const { return allowed_sm_guids || !manager_secret.empty(); }
};

}  // namespace weft
