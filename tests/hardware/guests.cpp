// Orders about virtual ports, judged by the devices' tables.
#include "config/readers.hpp"
#include "tests/operations/desk.hpp"

namespace weft {
namespace {

constexpr std::uint16_t kJobKey = 0x9005;

Settings with_guests(const std::string& more_partitions) {
    Settings settings = lab_settings();
    settings.virtual_ports = true;
    config::Warnings warnings;
    settings.partitions = config::read_partitions_conf(
        {"partitions.conf", "Default=0x7fff, ipoib : ALL=limited, SELF=full;\n" + more_partitions}, warnings);
    return settings;
}

struct Hotel : Desk {
    explicit Hotel(const std::string& more_partitions = "")
        : Desk("fat-tree:leaves=2,spines=1,hosts=2,vports=2", with_guests(more_partitions)) {}

    const sim::VirtualFunction& guest(unsigned index) const { return lab.network.virtual_ports(host).at(index); }
    Json order(const char* action, const std::string& members, bool limited = false) {
        return ask(
            "partition",
            {{"action", action}, {"name", "job"}, {"pkey", "0x1005"}, {"members", members}, {"limited", limited}});
    }
    static bool has_key(const std::vector<std::uint16_t>& table) { return std::ranges::count(table, kJobKey) > 0; }
    bool switch_has_key() const { return has_key(lab.network.pkeys(lab.fabric()[host].peer)); }

    const PortRef host = lab.end_port("node3");
};

TEST_CASE("an order gives a key to one virtual port and its switch port, and takes it back") {
    Hotel hotel;
    const std::string first = guid_text(hotel.guest(1).guid);
    Json answer = hotel.order("add", GENERATE(true, false) ? first : first.substr(2));
    CHECK(answer["in_force"] == true);
    CHECK_THAT(answer["ports"][0]["name"], contains("virtual port 1 of node3"));
    CHECK(Hotel::has_key(hotel.guest(1).pkeys));
    CHECK(hotel.switch_has_key());
    CHECK_FALSE(Hotel::has_key(hotel.guest(2).pkeys));
    CHECK_FALSE(Hotel::has_key(hotel.lab.network.pkeys(hotel.host)));
    CHECK_THAT(hotel.says("partitions"), contains("virtual port 1 of node3"));

    // The switch port keeps the key for as long as anybody behind it has it.
    CHECK(hotel.order("add", "node3")["in_force"] == true);
    CHECK(hotel.order("add", guid_text(hotel.guest(2).guid), true)["in_force"] == true);
    CHECK(hotel.order("remove", "node3")["in_force"] == true);
    CHECK(hotel.switch_has_key());
    CHECK(hotel.order("remove", GENERATE(true, false) ? first : "")["in_force"] == true);
    CHECK_FALSE(Hotel::has_key(hotel.guest(1).pkeys));
    CHECK_FALSE(hotel.switch_has_key());
}

TEST_CASE("the tenant API takes a GUID before its virtual port exists") {
    Hotel hotel;
    constexpr Guid kPod = 0x0200000000abcdef;
    CHECK(hotel.ask("pkey", {{"action", "add"}, {"pkey", "0x1005"}, {"guids", {kPod}}, {"index0", true}})["in_force"] ==
          true);
    CHECK_FALSE(hotel.switch_has_key());
    const unsigned index = hotel.lab.network.add_virtual_port(hotel.host, {.guid = kPod, .description = "pod"});
    hotel.lab.run_until_quiet();
    CHECK(hotel.guest(index).pkeys.at(0) == kJobKey);
    for (const std::string& name : {std::string("pod"), std::to_string(hotel.guest(index).lid)})
        CHECK(hotel.ask("path", {{"from", "node0"}, {"to", name}})["destination"]["lid"] == hotel.guest(index).lid);
}

TEST_CASE("an order is not in force while the virtual port does not take its table") {
    Hotel hotel;
    const std::string first = guid_text(hotel.guest(1).guid);
    const bool revokes = GENERATE(false, true);
    if (revokes) hotel.order("add", first);
    const bool forgets = GENERATE(false, true);
    hotel.lab.behaviour("node3").forgets_vport_pkeys = forgets;
    hotel.lab.network.filter([forgets](PortRef, PortRef, Mad& mad) {
        return forgets || !mad.is_smp() || mad.method() != Method::set ||
               mad.smp_attribute() != SmpAttribute::vport_pkey_table;
    });
    Json answer = hotel.order(revokes ? "remove" : "add", first);
    REQUIRE(Hotel::has_key(hotel.guest(1).pkeys) == revokes);
    CHECK(answer["in_force"] == false);
    CHECK_THAT(answer["failures"].dump(), contains("virtual port 1 of node3"));
    if (revokes) CHECK_FALSE(hotel.switch_has_key());
}

TEST_CASE("neither a guest's description nor its LID brings anybody into a partition") {
    Hotel hotel;
    hotel.lab.network.rename_virtual_port(hotel.host, 1, "node1");
    hotel.lab.network.rename_virtual_port(hotel.host, 2, "vm");
    hotel.lab.run_until_quiet();
    CHECK(hotel.order("add", "node1")["ports"].size() == 1);
    CHECK_THAT(hotel.order("add", "vm"), contains("by its GUID, " + guid_text(hotel.guest(2).guid)));
    CHECK_THAT(hotel.order("add", std::to_string(hotel.guest(2).lid)), contains("nothing has the name"));
    CHECK_FALSE(hotel.switch_has_key());
}

TEST_CASE("ALL_VCAS is listed and exported, and keeps virtual ports in but no host") {
    Hotel hotel("job=0x1005 : ALL_VCAS=full;\n");
    CHECK_THAT(hotel.says("partitions"), contains("ALL_VCAS"));
    CHECK_THAT(hotel.says("export", {{"format", "partitions"}}), contains("ALL_VCAS=full"));
    CHECK_THAT(hotel.order("remove", guid_text(hotel.guest(1).guid)), contains("through a word"));
    hotel.order("add", "node2");
    hotel.lab.network.cut(hotel.lab.end_port("node2"));
    hotel.lab.run_until_quiet();
    CHECK(hotel.order("remove", "node2")["in_force"] == true);
}

}  // namespace
}  // namespace weft
