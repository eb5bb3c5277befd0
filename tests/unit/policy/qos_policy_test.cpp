#include "policy/qos_policy.hpp"

#include "config/readers.hpp"
#include "tests/support/catch.hpp"
#include "topology/topology.hpp"

namespace weft::config {
namespace {

std::string block(const std::string& kind, const std::string& body) {
    return fmt::format("{0}s\n{0}\n{1}\nend-{0}\nend-{0}s\n", kind, body);
}
std::string ulps(const std::string& body) { return "qos-ulps\n" + body + "\nend-qos-ulps\n"; }

struct QosFile {
    void read(const std::string& text) { qos = read_qos_policy({"q.conf", text}, warnings); }
    int sl(const policy::PathQuestion& question) const { return qos->match(fabric, question).sl.value_or(99); }
    int sl_between(PortRef source, PortRef destination = {}) const {
        const EndPorts ports(fabric);
        return sl({ports.of(source), destination ? ports.of(destination) : nullptr});
    }
    /// The switch, then three hosts. The manager is on the first host.
    PortRef port(std::size_t number) const { return fabric.end_ports().at(number); }

    Fabric fabric = load_topology("fat-tree:leaves=1,spines=0,hosts=3");
    Warnings warnings;
    std::shared_ptr<const policy::QosPolicy> qos;
};

TEST_CASE_METHOD(QosFile, "each ULP line takes its own paths") {
    const auto guid = [&](std::size_t number) { return fabric[port(number)].guid; };
    read(
        ulps(fmt::format("default : 1\n SDP, port-num 30000, 10-12 : 2\n sdp:3\n rds : 4\n iser : 5\n"
                         "iser, port-num 900 : 6\n ipoib : 7\n ipoib, pkey 0x8020 : 8\n any, pkey 0x7ff0-0x8002 : 9\n"
                         "any, service-id 0x6234 : 10\n any, source-target-port-guid {0:#x},{1:#x} : 11\n"
                         "srp, target-port-guid {0:#x} : 12\n any, source-port-guid {1:016x} : 13",
                         guid(2), guid(3))));
    CHECK(sl({}) == 1);
    for (const auto& [service, expected] : std::map<std::uint64_t, int>{{0x10000 + 30000, 2},
                                                                        {0x1000c, 2},
                                                                        {0x1000d, 3},
                                                                        {0x20000, 1},
                                                                        {0x010648ca, 4},
                                                                        {0x01060cbc, 5},
                                                                        {0x01060000 + 900, 6},
                                                                        {0x6234, 10}})
        CHECK(sl({.service_id = service}) == expected);
    for (const auto& [pkey, expected] :
         std::map<std::uint16_t, int>{{0xffff, 7}, {0x20, 8}, {0x8020, 8}, {0x7ff0, 9}, {2, 9}, {3, 1}})
        CHECK(sl({.pkey = pkey}) == expected);
    CHECK(sl_between(port(2), port(3)) == 11);
    CHECK(sl_between(port(1), port(2)) == 12);
    CHECK(sl_between(port(3), port(1)) == 13);
    CHECK(sl_between(port(2), port(1)) == 1);
}

TEST_CASE_METHOD(QosFile, "a port group is the union of what it names") {
    fabric[port(3)].pkeys = std::make_shared<const std::vector<std::uint16_t>>(1, 0x8020);
    const auto members = [&](const std::string& fields) {
        read(block("qos-match-rule", "source: g\nqos-level-name: ONE") + block("port-group", "name: G\n" + fields) +
             block("qos-level", "name: one\nsl: 1") + ulps("default: 0"));
        return fmt::format("{}{}{}{}", sl_between(port(0)), sl_between(port(1)), sl_between(port(2)),
                           sl_between(port(3)));
    };
    CHECK(members("use: it's empty") == "0000");
    CHECK(members("node-type: switch, SELF") == "1100");
    CHECK(members("node-type: CA") == "0111");
    CHECK(members("node-type: ALL") == "1111");
    CHECK(members("port-name: \"z #1, z/P1\", node1 mlx5_0/P1,\n node0 mlx5_0/P2\npkey: 0x20") == "0011");
    CHECK(members(fmt::format("port-guid: 5\nport-guid: {:#x} - {:#x}", fabric[port(1)].guid, fabric[port(2)].guid)) ==
          "0110");
}

TEST_CASE_METHOD(QosFile, "match rules come before ULP lines, and all of a rule's fields must match") {
    read("\xef\xbb\xbfQOS-ULPS default : 5\r\n\tany, service-id 7 : 6 end-qos-ulps\r\n" +
         block("qos-level",
               "Name: \"Bulk\" # remark\nsl: 2\nmtu-limit: 4\nrate-limit: 7\npacket-life: 9\npkey: 0x8001") +
         block("qos-level", "name: DEFAULT\nsl: 3\npath-bits: 2") +
         block("qos-match-rule", "qos-class: 7-9,11\nservice-id: 7\nqos-level-name: bulk") +
         "qos-setup\nsl2vl-tables\nsl2vl-scope\nfrom: *\nend-sl2vl-scope\nend-sl2vl-tables\nend-qos-setup");
    const policy::QosLevel& level = qos->match(fabric, {.service_id = 7, .qos_class = 11});
    CHECK(fmt::format("{} {} {} {} {} {}", level.place, level.sl.value_or(0), level.mtu_limit.value_or(0),
                      level.rate_limit.value_or(0), level.packet_life.value_or(0),
                      level.pkeys.at(0).second) == "q.conf:4 2 4 7 9 1");
    CHECK(sl({.service_id = 7, .qos_class = 10}) == 6);
    CHECK(sl({.service_id = 7}) == 6);
    CHECK(sl({.qos_class = 11}) == 3);
    CHECK_THAT(join(warnings, "\n"),
               contains(":1: this has no effect") && contains("path-bits") && contains("qos-setup has no effect"));
}

TEST_CASE_METHOD(QosFile, "a broken QoS policy is refused with its line") {
    const auto [text, said] = GENERATE(table<std::string, std::string>({
        {ulps("rds : 1"), "q.conf:1: the policy has no default"},
        {ulps("default : 16"), "q.conf:2: the SL: expected a number from 0 to 15"},
        {ulps("nfs : 1"), "q.conf:2: expected a selector"},
        {ulps("any : 1"), "q.conf:2: expected a selector"},
        {ulps("any, pkey : 1"), "q.conf:2: 'pkey' needs a value"},
        {ulps("sdp, port-num 65536 : 1"), "q.conf:2: port-num: expected a number"},
        {ulps("default 0"), "q.conf:2: expected 'field: value'"},
        {ulps(join(std::vector<std::string>(4097, "rds:1"), "\n")), "q.conf:4098: more than the limit"},
        {"qos-ulps\ndefault: 0", "q.conf:1: this qos-ulps has no end-qos-ulps"},
        {"qos-levels\nqos-level\nend-qos-levels", "q.conf:3: expected end-qos-level,"},
        {"qos-level", "q.conf:1: qos-level belongs between qos-levels"},
        {block("qos-level", "sl: 1"), "q.conf:2: this qos-level has no name"},
        {block("qos-level", "sl: 1\nsl: 2"), "q.conf:4: sl is given twice"},
        {block("qos-level", "name: a") + block("qos-level", "name: A"), "q.conf:7: there is already"},
        {block("qos-level", "mtu: 4"), "q.conf:3: a qos-level has no field 'mtu'"},
        {block("port-group", "port-name: node1"), "q.conf:3: port-name: expected"},
        {block("port-group", "node-type: HCA"), "q.conf:3: node-type: expected"},
        {block("qos-match-rule", "source: x"), "q.conf:3: there is no port-group named 'x'"},
        {block("qos-match-rule", "qos-level-name: x"), "q.conf:3: there is no qos-level named 'x'"},
        {block("qos-match-rule", "service-id:"), "q.conf:3: 'service-id' needs a value"},
    }));
    CHECK_THROWS_WITH(read(text), contains(said));
}

}  // namespace
}  // namespace weft::config
