# Weft's settings. Copy this file to /etc/weft/weft.yaml, and take the "#" off what you want to change.
# The values shown are the defaults; ~ means unset. The keys are those of opensm.conf, and flags win over them.
# `systemctl reload weftd` applies a change, except where it says "restart".

## The port and the subnet

# The local port's GUID, or a list of ports on one subnet (restart). 0 takes the first InfiniBand port that has a link.
#guid: 0
# The first half of every GID (restart).
#subnet_prefix: 0xfe80000000000000
# Each end port gets 2^lmc LIDs; lmc is 0 to 7 (restart). With lmc_esp0, so does a switch's enhanced port 0.
#lmc: 0
#lmc_esp0: false
# Assign all LIDs afresh at start. This interrupts running jobs.
#reassign_lids: false
# Prefer the LIDs in guid2lid to those that ports already hold.
#honor_guid2lid_file: false

## Other managers

# From 0 to 15. The manager with the highest priority becomes master.
#sm_priority: 0
# The rank while this manager is master, so that one that returns does not take over. 0 keeps sm_priority.
#master_sm_priority: 0
# The SL on which ports reach the manager.
#sm_sl: 0
# The key between managers, and the key of trusted SA requests. If you set them, let only root read this file.
#sm_key: 1
#sa_key: 1
# The key that protects ports; 0 for none. Level 0 guards Sets, 1 also hides the key, and 2 or 3 also guard Gets.
#m_key: 0
#m_key_protection_level: 0
# After a wrong key, a port drops its protection unless it gets the right key within this many seconds. 0 means never.
#m_key_lease_period: 0
# Also try the keys that guid2mkey remembers.
#m_key_lookup: true
# Give each port its own key, at level 1. The seed is m_key, which must be random and the same on all managers.
#m_key_per_port: false
# A standby polls the master this often, in milliseconds, and lets it miss this many polls.
#sminfo_polling_timeout: 10000
#polling_retry_number: 4
# Be master whatever other managers there are. Two masters ruin a subnet.
#ignore_other_sm: false
# The port GUIDs of the other managers, such as [0x0002c90300001234]; 0 allows none. If this is set, Weft ignores
# managers on other ports in elections, and drops their SMInfo Sets.
#allowed_sm_guids: ~
# A file with the same secret on every manager. Managers then hand over and copy their state only to each other.
#manager_secret_file: ~
# Start in the not-active state, until a master sends SMInfo with STANDBY (restart).
#sm_inactive: false

## Sweeps

# Seconds between sweeps. With 0 there is no periodic SMP of any kind.
#sweep_interval: 10
# Sweep when a switch reports a change.
#sweep_on_trap: true
# Read the whole fabric in every periodic sweep.
#force_heavy_sweep: false
# Milliseconds to wait for an SMP's answer, and how often to send it again.
#transaction_timeout: 200
#transaction_retries: 3
# Milliseconds to wait for an SL2VL Set for all ports of a switch. It is never less than transaction_timeout.
#long_transaction_timeout: 500
# How many SMPs may be under way in all, and to one device. The first is at most 128, and 0 means 128.
#max_wire_smps: 32
#max_smps_per_device: 2

## Routing

# Engines to try, in order: names, or paths of shared objects.
#routing_engine: [auto]
# Keep an engine whose routing can deadlock, with a warning, in place of trying the next.
#allow_credit_loops: false
# Seconds after which an engine counts as hung and is passed over. With 0 the limit grows with the fabric.
#routing_timeout: 0
# Folders that are searched for engines before Weft's own.
#plugin_directory: []
# Settings of other people's engines, such as {depth: 3}.
#engine_options: {}
# Files with one GUID a line: root switches, compute ports, I/O ports, and ports to route first.
#root_guid_file: ~
#cn_guid_file: ~
#io_guid_file: ~
#guid_routing_order_file: ~
# These keys are for the engines file, torus-2QoS, lash and nue, in that order. If one is unset, the engine chooses.
#lfts_file: ~
#torus_config: /etc/opensm/torus-2QoS.conf
#lash_start_vl: ~
#nue_max_num_vls: ~

## Ports and links

# The most data VLs on a link: 1 to 5 mean 1, 2, 4, 8 and 15.
#max_op_vls: 5
# Times are 4.096 microseconds * 2^n. The "leaf" keys are for switch ports that face a host.
#subnet_timeout: 18
#packet_life_time: 18
#head_of_queue_lifetime: 18
#leaf_head_of_queue_lifetime: 16
# How many packets in a row may exceed the head-of-queue lifetime before the VL counts as stalled.
#vl_stall_count: 7
#leaf_vl_stall_count: 7
# How many errors a port tolerates before it sends a trap.
#local_phy_errors_threshold: 8
#overrun_errors_threshold: 8
# 1 enables FDR10, and 2 disables it. With 0 Weft sends no vendor SMPs, and FDR10 links then look like QDR.
#fdr10: 1
# Never ask hosts to register with the SA again.
#no_clients_rereg: false
# Disable a switch port after 250 error traps in a row.
#babbling_port_policy: false

## Partitions

# A file in the format of OpenSM's partitions.conf. docs/partitions.md says what holds without one.
#partition_config_file: /etc/opensm/partitions.conf
# The partitions themselves, in place of that file, such as [{name: Default, ipoib: true, members: [ALL=full]}].
#partitions: ~
# The directions in which switch ports check the hosts' P_Keys: both, in, out or off.
# Setting no_partition_enforcement to true is the same as off.
#part_enforce: both
#no_partition_enforcement: false
# Give a member with "=both" the full and the limited P_Key. Otherwise it gets the full one.
#allow_both_pkeys: false
# Leave each P_Key at the index that it has, since connections refer to it by its index.
#keep_pkey_indexes: true

## Multicast and the SA

#disable_multicast: false
# Set MulticastFDBTop on switches that have it.
#use_mfttop: true
# Let the IPv6 solicited-node groups of a partition share one multicast LID.
#consolidate_ipv6_snm_req: false
# Refuse a new IP group that does not match its broadcast group, and a join that does not match its group.
#ipoib_mcgroup_creation_validation: true
#mcgroup_join_validation: true
# Forget the event subscriptions of a port that leaves the subnet.
#drop_event_subscriptions: false
# The newest rate code in SA records, for old clients. The second key limits the code to 18.
#max_rate_enum: 63
#use_original_extended_sa_rates_only: false
# 0 to 255: a byte of the alias GUIDs that the manager makes up.
#sm_assigned_guid: 0
# Limit paths to Tavor adapters to an MTU of 1024 bytes.
#enable_quirks: false
# Without sa_key, a host gets only paths between named ports, groups, services and subscriptions.
#sa_enhanced_trust_model: false
# Under that model: whether such a host may act for another port, and whether it may set its alias GUIDs.
#sa_etm_allow_untrusted_proxy_requests: true
#sa_etm_allow_untrusted_guidinfo_rec: true
# Under that model: the most memberships, services and subscriptions of one port. 0 leaves the usual limits.
#sa_etm_max_num_mcgs: 0
#sa_etm_max_num_srvcs: 0
#sa_etm_max_num_event_subs: 0
# Drop an SA request whose source GID is another port's.
#sa_check_sgid_spoofing: true
# Lines of "PREFIX GUID": the router port that leads to another subnet.
#prefix_routes_file: /etc/opensm/prefix-routes.conf

## Quality of service

# Program SL2VL and VL arbitration from the keys below.
#qos: false
# Do not warn when a port refuses an SL2VL Set.
#suppress_sl2vl_mad_status_errors: false
# With qos on, the SLs and limits of paths, in the format of OpenSM's qos-policy.conf.
#qos_policy_file: /etc/opensm/qos-policy.conf
# 0 to 255: how much high-priority traffic may pass before a low-priority packet.
#qos_high_limit: ~
# Up to 64 entries of VL:WEIGHT, such as ["0:64", "1:32"].
#qos_vlarb_high: ~
#qos_vlarb_low: ~
# The VL of each of the 16 SLs, such as [0, 1, 2, 3]. Missing entries are 0, and 15 drops the SL.
#qos_sl2vl: ~
# The next keys override those four for one kind of port. Adapters:
#qos_ca_high_limit: ~
#qos_ca_vlarb_high: ~
#qos_ca_vlarb_low: ~
#qos_ca_sl2vl: ~
# Switches' external ports:
#qos_swe_high_limit: ~
#qos_swe_vlarb_high: ~
#qos_swe_vlarb_low: ~
#qos_swe_sl2vl: ~
# Switches' port 0:
#qos_sw0_high_limit: ~
#qos_sw0_vlarb_high: ~
#qos_sw0_vlarb_low: ~
#qos_sw0_sl2vl: ~
# Routers:
#qos_rtr_high_limit: ~
#qos_rtr_vlarb_high: ~
#qos_rtr_vlarb_low: ~
#qos_rtr_sl2vl: ~

## Hints for minhop, updn, dnup and sssp: see routing.md

# Each line of these files starts with a switch's GUID. In the order of the keys, it goes on with a rank for updn,
# with the switch's ports in search order, with a port and its weight, or with a port whose load is ignored.
#ids_guid_file: ~
#port_search_ordering_file: ~
#hop_weights_file: ~
#port_prof_ignore_file: ~
# An opensm-lid-matrix.dump, for the file engine.
#lid_matrix_dump_file: ~
# A seed for a random choice among equally loaded ports. The second key exempts the hosts of guid_routing_order_file.
#scatter_ports: 0
#guid_routing_order_no_scatter: false
# Start the choice among equally loaded ports at a different port on each switch.
#port_shifting: false
# Balance the routes to switches too.
#port_profile_switch_nodes: false
# With any engine, keep routes off links between switches that have trained below what both ends support.
#avoid_throttled_links: false

## Widths and speeds, which apply when a link next trains. 0 leaves a port alone.

# 1 SDR, 2 DDR, 4 QDR.
#force_link_speed: 15
# 1 FDR, 2 EDR, 4 HDR, 8 NDR. 30 disables them all.
#force_link_speed_ext: 31
# 1 for 1x, 2 for 4x, 4 for 8x, 8 for 12x, 16 for 2x.
#force_link_width: 255

## Counters: see operating.md

# Read every port's counters, in rounds this many seconds apart, from this many devices at once (at most 64).
#perfmgr: false
#perfmgr_sweep_time_s: 180
#perfmgr_max_outstanding_queries: 500
# In the order of the keys: follow an agent's redirection, skip adapters, forget nodes that leave the subnet, and
# read 64-bit counters and XmitWait.
#perfmgr_redir: true
#perfmgr_ignore_cas: false
#perfmgr_rm_nodes: true
#perfmgr_query_cpi: true
# Log the links with errors, and the ports whose XmitWait rises by more than this in a round.
#perfmgr_log_errors: true
#perfmgr_xmit_wait_log: false
#perfmgr_xmit_wait_threshold: 65535
# Drain a redundant link that has more cable errors a minute than this. 0 for never.
#drain_error_rate: 0

## History: see history.md

# Events, changes of topology and counters are kept for so many days, in at most so many MiB. With 0 days, none are.
#history_days: 30
#history_size_mb: 1024
# The folder for the database, if it is not to be that of the state (restart).
#history_dir: ""
# A dump or description of the cabling as it should be. `weftctl doctor` then shows what `weftctl diff` would.
#expected_topology: ""

## Virtual ports, which have not run on hardware: see virtual-ports.md

#virtual_ports: false
# The rest count only with that key. 0 leaves the ports alone, 1 switches virtual ports off, 2 on.
#virt_enabled: 2
# Physical ports to handle at once. 0 for no limit.
#virt_max_ports_in_process: 64
#virt_default_hop_limit: 2
# List virtual ports that have a LID in node and port records.
#enable_virt_rec_ext: true

## Adaptive routing, which has not run on hardware: see adaptive-routing.md

#adaptive_routing: false
# The rest count only with that key. 0 keeps switches from choosing ports by load.
#ar_mode: 3
# 0 keeps switches from leaving a dead port by themselves.
#shield_mode: 3
#ar_sl_mask: 0xffff
# 1 UD, 2 RC, 4 UC, 8 DC.
#ar_transport_mask: 0xa
# Keep routes static to hosts that need their packets in order.
#enable_ar_by_device_cap: true

## Congestion control: see congestion.md

#congestion_control: false
#cc_key: 0
#cc_max_outstanding_mads: 500
#cc_sw_cong_setting_control_map: 0
#cc_sw_cong_setting_victim_mask: 0x0
#cc_sw_cong_setting_credit_mask: 0x0
#cc_sw_cong_setting_threshold: 0
#cc_sw_cong_setting_packet_size: 0
#cc_sw_cong_setting_credit_starvation_threshold: 0
#cc_sw_cong_setting_credit_starvation_return_delay: "0:0"
#cc_sw_cong_setting_marking_rate: 0
#cc_ca_cong_setting_port_control: 0
#cc_ca_cong_setting_control_map: 0
# Each item is an SL and its value.
#cc_ca_cong_setting_ccti_timer: [0 0]
#cc_ca_cong_setting_ccti_increase: [0 0]
#cc_ca_cong_setting_trigger_threshold: [0 0]
#cc_ca_cong_setting_ccti_min: [0 0]
# Such as ["0:0", "0:8", "1:8"].
#cc_cct: ~

## Dump files: see dumps.md

# By default $OSM_TMP_DIR, or else /var/log.
#dump_files_dir: ~
# Write opensm-sa.dump, and start from such a file.
#sa_db_dump: false
#sa_db_file: ~

## The log

# A path, stdout or stderr (restart).
#log_file: /var/log/opensm.log
# The sum of 0x01 errors and warnings, 0x02 information, 0x04 detail and 0x08 debugging.
#log_flags: 0x03
# Empty the log when it has this many MiB; 0 for never.
#log_max_size: 0
# Append to the log. Otherwise it is emptied at start.
#accum_log_file: true
# Text before each line that goes to syslog.
#log_prefix: ~
# A file of node GUIDs and the names to show for them, as ibnetdiscover's --node-name-map takes.
#node_name_map_name: ~

## The process

# Go to the background, unless systemd has started weftd (restart).
#daemon: false
# OpenSM's console: "off", "local" for standard input, or "loopback" for the TCP port console_port (restart).
#console: "off"
#console_port: 10000
# Serve the map, metrics and reports over HTTP: on a port of loopback, such as 9683, or on ADDRESS:PORT (restart).
#http_listen: ""
# The host names that HTTP clients may use, separated by commas. IP addresses and localhost always work (restart).
#http_hosts: ""
# Serve UFM's REST API for ib-kubernetes over HTTPS: on a port of loopback, or on ADDRESS:PORT (restart).
#ufm_listen: ""
# That listener's certificate chain and its unencrypted private key, as PEM. A reload reads them again (restart).
#ufm_certificate_file: ""
#ufm_private_key_file: ""
# Its users, one NAME:HASH on each line. `openssl passwd -6` makes a hash. Each request reads it again (restart).
#ufm_users_file: ""
