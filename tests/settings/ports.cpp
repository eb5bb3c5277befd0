#include "tests/lab/sa_client.hpp"
#include "tests/settings/site.hpp"
#include "topology/builder.hpp"

namespace weft {
namespace {

/// leaf0 has node0 on port 1, router0 on port 2 and leaf1 on port 3.
Fabric every_kind_of_port() {
    FabricBuilder builder;
    const NodeId leaf = builder.add_switch("leaf0", 4);
    const NodeId other = builder.add_switch("leaf1", 4);
    builder.connect(builder.add_host("node0"), leaf);
    builder.connect(builder.add({NodeType::router, "router0"}), leaf);
    builder.connect(leaf, other);
    builder.connect(builder.add_host("node1"), other);
    return builder.finish();
}

/// Those of the kinds of port for which `has` holds.
std::string ports_that(const Lab& lab, const std::function<bool(PortRef)>& has) {
    std::vector<std::string> kinds;
    for (const auto& [kind, port] : {std::pair{"host", lab.port("node0", 1)},
                                     {"router", lab.port("router0", 1)},
                                     {"port0", lab.port("leaf0", 0)},
                                     {"to-host", lab.port("leaf0", 1)},
                                     {"to-router", lab.port("leaf0", 2)},
                                     {"to-switch", lab.port("leaf0", 3)}})
        if (has(port)) kinds.emplace_back(kind);
    return join(kinds, " ");
}

TEST_CASE("each key of PortInfo reaches the kinds of port that it is for") {
    struct Case {
        const char* key;
        unsigned value;
        MAD_FIELDS field;
        std::string ports;
    };
    const std::string end_ports = "host router port0";
    const std::string cabled_ports = "host router to-host to-router to-switch";
    const std::vector<Case> cases{
        {"sm_sl", 3, IB_PORT_SMSL_F, end_ports},
        {"m_key_protection_level", 2, IB_PORT_MKEY_PROT_BITS_F, end_ports},
        {"m_key_lease_period", 90, IB_PORT_MKEY_LEASE_F, end_ports},
        {"head_of_queue_lifetime", 13, IB_PORT_HOQ_LIFE_F, "to-switch"},
        {"leaf_head_of_queue_lifetime", 11, IB_PORT_HOQ_LIFE_F, "router to-host to-router"},
        {"vl_stall_count", 3, IB_PORT_VL_STALL_COUNT_F, "to-switch"},
        {"leaf_vl_stall_count", 2, IB_PORT_VL_STALL_COUNT_F, "to-host to-router"},
        {"local_phy_errors_threshold", 5, IB_PORT_LOCAL_PHYS_ERR_F, cabled_ports},
        {"overrun_errors_threshold", 6, IB_PORT_OVERRUN_ERR_F, cabled_ports},
    };
    for (const Given given : kBothWays) {
        for (const Case& one : cases) {
            CAPTURE(given, one.key);
            Lab lab(every_kind_of_port());
            bring_up_with(lab, given, fmt::format("{} {}", one.key, one.value), "m_key 0x51");
            CHECK(ports_that(lab, [&](PortRef port) { return lab.fabric()[port].info[one.field] == one.value; }) ==
                  one.ports);
        }
    }
}

struct QosKey {
    const char* suffix;
    const char* general_value;
    const char* value;
    /// Reads 6 for `value`, and 5 for `general_value`.
    unsigned (*read)(const Lab&, PortRef);
};

constexpr std::array kQosKeys{
    QosKey{"high_limit", "5", "6",
           [](const Lab& lab, PortRef port) -> unsigned { return lab.fabric()[port].info[IB_PORT_VL_HIGH_LIMIT_F]; }},
    QosKey{"vlarb_low", "0:1,2:5", "0:1,2:6",
           [](const Lab& lab, PortRef port) -> unsigned { return lab.network.vl_arbitration(port, 1).bytes[3]; }},
    QosKey{"vlarb_high", "0:1,2:5", "0:1,2:6",
           [](const Lab& lab, PortRef port) -> unsigned { return lab.network.vl_arbitration(port, 3).bytes[3]; }},
    QosKey{"sl2vl", "0,5", "0,6",
           [](const Lab& lab, PortRef port) { return lab.network.vl(port.node, 0, port.number, 1); }},
};

TEST_CASE("each group of qos_ keys reaches its kind of port, and the general key all the others") {
    const std::vector<std::array<std::string, 3>> groups{
        {"qos_ca_", "host", "router port0 to-host to-router to-switch"},
        {"qos_rtr_", "router", "host port0 to-host to-router to-switch"},
        {"qos_sw0_", "port0", "host router to-host to-router to-switch"},
        {"qos_swe_", "to-host to-router to-switch", "host router port0"},
    };
    for (const Given given : kBothWays) {
        for (const QosKey& key : kQosKeys) {
            for (const auto& [prefix, own_ports, other_ports] : groups) {
                const std::string lines =
                    fmt::format("qos_{0} {1}\n{2}{0} {3}", key.suffix, key.general_value, prefix, key.value);
                CAPTURE(given, lines);
                Lab lab(every_kind_of_port());
                bring_up_with(lab, given, lines, "qos TRUE");
                CHECK(ports_that(lab, [&](PortRef port) { return key.read(lab, port) == 6; }) == own_ports);
                CHECK(ports_that(lab, [&](PortRef port) { return key.read(lab, port) == 5; }) == other_ports);
            }
        }
    }
}

TEST_CASE("without m_key_lookup, ports that have a remembered key stay out of reach") {
    for (const auto& [lines, key] : {std::pair{"", 0x52U}, {"m_key_lookup FALSE", 0x51U}}) {
        CAPTURE(lines);
        Lab lab(kTree);
        ManagerHost& sm = lab.bring_up(configured("m_key 0x51\nm_key_protection_level 2"));
        sm.settings = configured(std::string("m_key 0x52\nm_key_protection_level 2\n") + lines);
        sm.start();
        lab.run_for(30s);
        for (const char* name : {"leaf0", "node4"})
            CHECK(lab.fabric()[lab.end_port(name)].info.wide(IB_PORT_MKEY_F) == key);
    }
}

TEST_CASE("with no_clients_rereg no host is asked to register again, after a crash or a takeover") {
    for (const char* host : {"node0", "node7"}) {
        for (const auto& [lines, is_asked] : {std::pair{"", true}, {"no_clients_rereg TRUE", false}}) {
            CAPTURE(host, lines);
            Lab lab(kTree);
            lab.bring_up().kill();
            const unsigned before = lab.network.reregistrations(lab.end_port("node4"));
            lab.start_manager(host, configured(lines));
            lab.run_for(10s);
            CHECK(lab.fabric()[lab.end_port("node4")].info[IB_PORT_SMLID_F] == lab.lid(host));
            CHECK((lab.network.reregistrations(lab.end_port("node4")) > before) == is_asked);
        }
    }
}

TEST_CASE("without keep_pkey_indexes, a P_Key table closes the gap that a lost key leaves") {
    using Keys = std::vector<std::uint16_t>;
    const TemporaryDirectory folder;
    const auto policy = [&](const std::string& partitions) {
        return "partition_config_file " + folder.write("partitions.conf", "Default=0x7fff: ALL=full;\n" + partitions);
    };
    for (const auto& [lines, keys] :
         {std::pair{"", Keys{0xffff, 0, 0x8002}}, {"\nkeep_pkey_indexes FALSE", Keys{0xffff, 0x8002, 0}}}) {
        CAPTURE(lines);
        Lab lab(kTree);
        ManagerHost& sm = lab.bring_up(configured(policy("a=1: ALL=full;\nb=2: ALL=full;") + lines));
        reload_with(lab, sm, policy("b=2: ALL=full;") + lines);
        Keys held = lab.network.pkeys(lab.end_port("node4"));
        held.resize(3);
        CHECK(held == keys);
    }
}

TEST_CASE("without use_mfttop, MulticastFDBTop is 0 and multicast still arrives") {
    for (const Given given : kBothWays) {
        for (const auto& [lines, top] : {std::pair{"", 0xc01fU}, {"use_mfttop FALSE", 0U}}) {
            CAPTURE(given, lines);
            Lab lab(kTree);
            bring_up_with(lab, given, lines);
            for (const char* host : {"node1", "node7"})
                ask_sa(lab, host, join_request(gid_of(lab, host), Gid::broadcast(kDefaultPKey)));
            lab.run_for(1s);
            CHECK(lab.fabric()[lab.node("leaf2")].switch_info[IB_SW_MCAST_FDB_TOP_F] == top);
            const bool arrives = lab.network.multicast_receivers(lab.end_port("node1"), kFirstMulticastLid) ==
                                 std::vector{lab.end_port("node7")};
            CHECK(arrives);
        }
    }
}

}  // namespace
}  // namespace weft
