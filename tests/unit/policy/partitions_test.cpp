#include "policy/partitions.hpp"

#include "config/readers.hpp"
#include "tests/support/catch.hpp"

namespace weft::config {
namespace {

/// One line for each partition and group.
std::string outline(const std::shared_ptr<const policy::Partitions>& partitions) {
    constexpr std::array kKinds{"", "ALL", "CAS", "SWITCHES", "ROUTERS", "SELF"};
    REQUIRE(partitions);
    std::string text;
    for (const policy::Partition& partition : partitions->all) {
        text += fmt::format("{} {:#x} sl{}:", partition.name, partition.pkey, partition.sl);
        for (const policy::Member& member : partition.members)
            text += fmt::format(" {}{}={}{}", kKinds.at(static_cast<int>(member.kind)),
                                member.guid ? fmt::format("{:x}", member.guid) : "",
                                "lfb"[static_cast<int>(member.membership)], member.at_index_0 ? "0" : "");
        for (const policy::Group& g : partition.groups)
            text += fmt::format("\n {} {:#x} q{:x} mtu{} rate{} sl{} tc{} fl{} scope{}", g.mgid.text(), g.pkey, g.qkey,
                                g.mtu, g.rate, g.sl, g.traffic_class, g.flow_label, g.scope);
        text += "\n";
    }
    return text;
}

struct PartitionFile {
    std::string read(const std::string& text) { return outline(read_partitions_conf({"p.conf", text}, warnings)); }
    std::string read_yaml(const std::string& text) {
        return outline(read_weft_yaml({"weft.yaml", "partitions:\n" + text}, warnings).at(0).partitions);
    }
    Warnings warnings;
};

constexpr const char* kBareDefault = "Default 0x7fff sl0:\n";

TEST_CASE_METHOD(PartitionFile, "partitions.conf and weft.yaml say the same things") {
    const std::string expected =
        "Storage 0x20 sl2: a1=f0 a2=l0 SELF=b0\n"
        " ff12:401b:8020::ffff:ffff 0x8020 qb1b mtu4 rate3 sl2 tc5 fl0 scope2\n"
        " ff15:401b:8020::ffff:ffff 0x8020 qb1b mtu4 rate3 sl2 tc5 fl0 scope5\n"
        " ff12:601b:8020::1 0x8020 qb1b mtu4 rate3 sl1 tc0 fl0 scope2\n"
        " ff15:601b:8020::1 0x8020 qb1b mtu4 rate3 sl1 tc0 fl0 scope5\n"
        " ff18::7 0x8020 qbeef mtu2 rate3 sl2 tc0 fl9 scope8\n"
        "Default 0x7fff sl0: ALL=f\n"
        " ff12:401b:ffff::ffff:ffff 0xffff qb1b mtu5 rate7 sl0 tc0 fl0 scope2\n";
    CHECK(read("Default=0xffff, ipoib, mtu=5, rate=7 : ALL=full ;\n"
               "Storage = 0x0020, ipoib, indx0, defmember=full, sl=2, TClass=5, scope=2, scope=5 :\n"
               "    mgid=ff12:601b::1, sl=1 # remark; more\n"
               "    mgid=ff12::7, Q_Key=0xbeef, mtu=2, FlowLabel=9, scope=8\n"
               "    0xa1,, 0xa2=limited\n"
               "    SELF=both ;\n") == expected);
    CHECK(read("\xef\xbb\xbf"
               "Default,IPoIB,MTU=5,r=7:all=FULL;Storage=32,ip,indx0,def=f,sl=2,tclass=5,sc=2,sc=5:\r\n\r\n"
               "\tMGID = FF12:601B::1,SL=1\r\n161,0000:0000:0000:00a2=limi,SELF=b,"
               "mgid=ff12::7,q_key=0xbeef,mtu=2,flowlabel=9,scope=8;") == expected);
    CHECK(read_yaml("- {name: Default, ipoib: true, mtu: 5, rate: 7, members: ALL=full, indx0: false}\n"
                    "- members: [0xa1, 0xa2=limited, SELF=both]\n"
                    "  groups:\n"
                    "    - {mgid: 'ff12:601b::1', sl: 1}\n"
                    "    - {mgid: 'ff12::7', q_key: 0xbeef, mtu: 2, flowlabel: 9, scope: 8}\n"
                    "  name: Storage\n  pkey: 0x20\n  ipoib: yes\n  indx0: true\n  defmember: full\n  sl: 2\n"
                    "  tclass: 5\n  scope: [2, 5]\n  rate: ~\n") == expected);
    CHECK(warnings.empty());
}

TEST_CASE_METHOD(PartitionFile, "definitions merge by P_Key or name, and a made-up key is no other partition's") {
    CHECK(read("A:1; B=1:2; A:3; C=0x8001,sl=4:ALL_CAS; 0x30:ALL_SWITCHES,ALL_ROUTERS; Empty=9,ipoib:NONE; :5") ==
          std::string("B 0x1 sl4: 2=l CAS=l\nA 0x2 sl0: 1=l 3=l\n0x0003 0x3 sl0: 5=l\n"
                      "0x0030 0x30 sl0: SWITCHES=l ROUTERS=l\n") +
              kBareDefault);
}

TEST_CASE_METHOD(PartitionFile, "a file without a definition defines nothing") {
    for (const char* text : {"", "\r\n", "# Default : ALL=full;\n", " ; ;"})
        CHECK_FALSE(read_partitions_conf({"p.conf", text}, warnings));
    for (const char* text : {"partitions:", "partitions: []"})
        CHECK_FALSE(read_weft_yaml({"weft.yaml", text}, warnings).at(0).partitions);
}

TEST_CASE_METHOD(PartitionFile, "what OpenSM passes over gives no rights, and a warning") {
    CHECK(read("A=1,shiny,defmember=full : 1=fulll\n mgid=ff12:401b:8002::1\n mgid=ff12:401b::1,mtu=5\n"
               "mgid=ff12::1\n mgid=ff12::1,sl=1,ALL=full") ==
          std::string("A 0x1 sl0: 1=l\n ff12::1 0x8001 q0 mtu4 rate3 sl0 tc0 fl0 scope2\n") + kBareDefault);
    for (const char* said :
         {":1: unknown flag 'shiny'", ":1: 'fulll' is not full", ":2: group ff12:401b:8002::1 is left",
          ":3: group ff12:401b::1 is left", ":5: group ff12::1 stays", ":5: unknown flag 'ALL=full'"})
        CHECK_THAT(join(warnings, "\n"), contains(said));
}

TEST_CASE_METHOD(PartitionFile, "a last definition without its semicolon counts, with a warning") {
    CHECK(read("A=1 : ALL;\nB=2 :\n0xa1;") == read("A=1 : ALL;\nB=2 :\n0xa1"));
    CHECK(warnings == Warnings{"p.conf:2: this definition does not end with ';'; is the file cut short?"});
}

TEST_CASE_METHOD(PartitionFile, "a broken definition is refused with its line") {
    const auto [text, said] = GENERATE(table<std::string, std::string>({
        {"A=1, ipoib\n: ALL;", "p.conf:2: expected NAME=PKEY"},
        {"A=0x10000 : ALL;", "p.conf:2: expected a P_Key"},
        {"A=0x8000 : ALL;", "p.conf:2: expected a P_Key"},
        {"A= : ALL;", "p.conf:2: expected a P_Key"},
        {"A=1 :\n 0;", "p.conf:3: expected a port GUID"},
        {"A=1 : 0xa1 0xa2;", "p.conf:2: expected a port GUID"},
        {"A=1 : ALL_HOSTS;", "not 'ALL_HOSTS'"},
        {"A=1 : 0xa1=full 0xa2=full;", "is a ',' or ';' missing?"},
        {"A=1 : 0xa1\nB=2 : ALL;", "p.conf:3: a definition starts here, but that of line 2"},
        {"A=1 : mgid=ff12::1, B=2 : ALL;", "p.conf:2: expected a flag of the group"},
        {"A=1, mtu=2048 : ALL;", "p.conf:2: mtu: expected a code"},
        {"A=1, rate=100 : ALL;", "p.conf:2: rate: expected a rate code"},
        {"A=1, sl=16 : ALL;", "p.conf:2: sl: expected a number from 0 to 15"},
        {"A=1 : mgid=fe80::1;", "p.conf:2: mgid: expected a multicast address"},
        {std::string(300, 'A') + " : ALL;", "longer than the limit"},
    }));
    CHECK_THROWS_WITH(read("Default : ALL;\n" + text), contains(said));
}

TEST_CASE_METHOD(PartitionFile, "broken partitions in weft.yaml are refused with their line") {
    CHECK_THROWS_WITH(read_yaml("- name: A\n  member: [ALL]"), contains("weft.yaml:3: unknown key 'member'"));
    CHECK_THROWS_WITH(read_yaml("- name: A\n  members:\n  - ALL\n  - x"), contains("weft.yaml:5: expected a port"));
    CHECK_THROWS_WITH(read_yaml("- {name: A, name: B}"), contains("weft.yaml:2: 'name' is given twice"));
    CHECK_THROWS_WITH(read_yaml("- {members: ALL}"), contains("weft.yaml:2: a partition needs"));
    CHECK_THROWS_WITH(read_yaml("  A: {pkey: 1}"), contains("weft.yaml:2: partitions: expected a list"));
    CHECK_THROWS_WITH(read_yaml("- A"), contains("weft.yaml:2: expected a map"));
}

TEST_CASE_METHOD(PartitionFile, "aliases cannot blow a small file up, and warnings are few") {
    const auto repeated = [](const std::string& word, std::size_t count) {
        return join(std::vector(count, word), ",");
    };
    CHECK_THROWS_WITH(
        read_yaml(fmt::format(" [&p {{name: A, members: [{}]}}, {}]", repeated("1", 1001), repeated("*p", 1000))),
        contains("more than the limit of 1000000"));
    read("A=1 : " + repeated("1=x", 1000));
    CHECK(warnings.size() == 21);
}

}  // namespace
}  // namespace weft::config
