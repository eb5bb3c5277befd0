// What the SA tells virtual ports, and of them.
#include "tests/administration/shown_subnet.hpp"

namespace weft {
namespace {

TEST_CASE_METHOD(ShownSubnet, "a snapshot has the virtual ports that can be reached, and its physical ports once") {
    add("node1", 0xa1, 100);
    add("node1", 0xa2, 0);
    add("node1", 0xa3, 0);
    add("node1", 0xa4, 101);
    add("node1", 0xa5, 102);
    change("node1", [](std::vector<VirtualPort>& ports) {
        ports[2].lid_index = 1;
        ports[3].state = PortState::init;
        ports[4].lid = 0;
    });
    add("node2", physical("node3").guid, 103);
    add("node2", 0xb2, 104);
    change("node2", [&](std::vector<VirtualPort>& ports) { ports[1].lid = lab.lid("node3"); });
    add("node4", 0xc1, 105);
    fabric[port("node4")].info.set(IB_PORT_STATE_F, static_cast<unsigned>(PortState::down));

    const Snapshot snapshot(fabric, nullptr);
    const EndPorts& ports = snapshot.end_port_table();
    CHECK(snapshot.end_ports() == running.snapshot->end_ports());
    REQUIRE(ports.all().size() == ports.physical().size() + 3);
    CHECK(ports.by_lid(100) == ports.by_guid(0xa1));
    CHECK(ports.by_guid(0xa2)->lids.first == lab.lid("node1"));
    CHECK(ports.by_guid(0xa3)->lids.first == 100);
    CHECK(ports.by_lid(lab.lid("node1")) == ports.of(port("node1")));
    CHECK(ports.by_lid(lab.lid("node3")) == ports.by_guid(physical("node3").guid));
    CHECK(snapshot.by_lid(100) == port("node1"));
    CHECK(!snapshot.by_guid(0xa1));
    CHECK(Snapshot(fabric, nullptr, PortState::init).end_port_table().by_lid(101)->guid == 0xa4);
}

TEST_CASE_METHOD(ShownSubnet, "a path has the LIDs of virtual ports, and a hop limit if either end is one") {
    settings.virt_default_hop_limit = 7;
    const std::vector<Sender> ends{physical("node1"), physical("node9"), add("node1", 0xa1, 100), add("node1", 0xa2, 0),
                                   add("node9", 0xb1, 101)};
    show();
    const SaResponse plain = path(ends[0], ends[1]);
    for (std::size_t from = 0; from < ends.size(); ++from) {
        for (std::size_t to = 0; to < ends.size(); ++to) {
            const SaResponse found = path(ends[from], ends[to]);
            REQUIRE(found.records.size() == 1);
            CHECK(found[path_record::kSourceLid] == ends[from].lid);
            CHECK(found[path_record::kDestinationLid] == ends[to].lid);
            CHECK(found[path_record::kHopLimit] == (from < 2 && to < 2 ? 0 : 7));
            CHECK(found[path_record::kSelectedRate.value] == plain[path_record::kSelectedRate.value]);
        }
    }
    const SaRequest by_lids = path_between(lab, "node1", "node9").with(path_record::kDestinationLid, 101);
    const SaResponse borrowed = ask(ends[3], by_lids);
    CHECK(path_record::kSourceGid.read(borrowed.records.at(0)) == ends[3].gid());
    CHECK(path_record::kDestinationGid.read(borrowed.records.at(0)) == ends[4].gid());
    SaRequest both = path_request(ends[1].gid(), ends[3].gid());
    CHECK(grants(ends[1], both.with(path_record::kDestinationLid, ends[3].lid)));
    CHECK(ask(ends[1], both.with(path_record::kDestinationLid, 100)).status == status::kInvalidRequest);
}

TEST_CASE("a path to a virtual port has the SL of the path to its host") {
    ShownSubnet subnet("torus:size=5x5,hosts=1", {"torus-2QoS"});
    const ShownSubnet::Sender guest = subnet.add("node24", 0xa1, 100);
    subnet.show();
    const std::uint64_t sl = subnet.path(subnet.physical("node0"), subnet.physical("node24"))[path_record::kSl];
    CHECK(sl != 0);
    CHECK(subnet.path(subnet.physical("node0"), guest)[path_record::kSl] == sl);
    CHECK(subnet.path(guest, subnet.physical("node0"))[path_record::kSl] == sl);
}

TEST_CASE_METHOD(ShownSubnet, "a virtual port has its own partitions, and learns nothing of its siblings'") {
    const bool borrows = GENERATE(false, true);
    fabric[port("node1")].pkeys = pkey_table({0xffff, 0x8011, 0x8012});
    const Sender red = add("node1", 0xa1, borrows ? 0 : 100, {0x7fff, 0x8011});
    const Sender blue = add("node1", 0xa2, borrows ? 0 : 101, {0x7fff, 0x8012});
    const Sender far_red = add("node9", 0xb1, 102, {0x7fff, 0x8011});
    const Sender far_both = add("node9", 0xb2, 103, {0x8012, 0x8011});
    show();
    CHECK(path(red, far_red)[path_record::kPKey] == 0x8011);
    CHECK(path(red, blue).status == status::kNoRecords);
    CHECK(path(blue, far_red).status == status::kNoRecords);
    CHECK(ask(red, path_request(physical("node1").gid(), far_both.gid()))[path_record::kPKey] == 0x8011);
    CHECK(!grants(red, path_request(physical("node1").gid(), far_both.gid()).with(path_record::kPKey, 0x8012)));

    const SaRequest node = SaRequest(SaAttribute::node_record).with(node_record::kPortGuid, far_red.guid);
    CHECK(grants(red, node));
    CHECK(!grants(blue, node));
    const Gid group{0xff12000000000000, 1};
    CHECK(grants(red, create_request(red.gid(), group).with(member_record::kPKey, 0x8011)));
    CHECK(!grants(blue, join_request(blue.gid(), group).with(member_record::kPKey, 0x8011)));
    CHECK(!grants(blue, SaRequest(SaAttribute::member_record).with(member_record::kMgid, group)));
    CHECK(grants(red, service_request(Method::set, 1, red.gid()).with(service_record::kPKey, 0x8011)));
    CHECK(!grants(blue, service_request(Method::get, 1, red.gid())));
    CHECK(grants(physical("node2"), table_of(SaAttribute::pkey_table_record).trusted()));
    CHECK(!grants(red, table_of(SaAttribute::pkey_table_record).trusted()));
}

TEST_CASE_METHOD(ShownSubnet, "a request whose GID does not belong with its LID gets no answer") {
    settings.sa_check_sgid_spoofing = GENERATE(false, true);
    const Sender owner = add("node1", 0xa1, 100);
    const Sender sibling = add("node1", 0xa2, 101);
    const Sender borrower = add("node1", 0xa3, 0);
    const Sender stranger = add("node2", 0xb1, 0);
    show();
    const SaRequest request(SaAttribute::class_port_info);
    for (const Sender& honest : {owner, borrower, physical("node1"), Sender{owner.lid}}) CHECK(grants(honest, request));
    for (const Guid other : {sibling.guid, borrower.guid, physical("node1").guid, Guid{0xdead}})
        CHECK(!ask({owner.lid, other}, request).answered);
    for (const Guid other : {owner.guid, stranger.guid, Guid{0xdead}})
        CHECK(!ask({borrower.lid, other}, request).answered);
    CHECK(log.count("from virtual port 1 of node1") == 1);
}

TEST_CASE_METHOD(ShownSubnet, "virtual ports that share a LID neither hide each other's requests nor crowd them out") {
    const Sender loud = add("node1", 0xa1, 0);
    const Sender quiet = add("node1", 0xa2, 0);
    show();
    const SaRequest request(SaAttribute::class_port_info);
    for (unsigned tid = 0; tid < sa::Server::kMostWaitingPerPort + 50; ++tid) send(loud, request, tid);
    send(quiet, request, 1);
    lab.run_for(10ms);
    REQUIRE(sent.size() == sa::Server::kMostWaitingPerPort + 1);
    CHECK(BitField{64, 64}.read(sent[1].from.global->gid) == quiet.guid);
}

TEST_CASE_METHOD(ShownSubnet, "node and port records list the virtual ports that have a LID, if asked to") {
    const Sender guest = add("node0", 0xa1, 100);
    add("node0", 0xa2, 0);
    change("node0", [](std::vector<VirtualPort>& ports) { ports[0].capabilities = 1; });
    fabric[port("node0")].info.set_wide(IB_PORT_MKEY_F, 0x1234);
    const auto count = [&](SaAttribute attribute) { return ask(guest, table_of(attribute)).records.size(); };
    settings.enable_virt_rec_ext = false;
    show();
    const std::size_t ports = count(SaAttribute::port_info_record);
    const std::size_t nodes = running.snapshot->end_ports().size();
    CHECK(count(SaAttribute::node_record) == nodes);
    CHECK(!grants(guest, SaRequest(SaAttribute::node_record).with(node_record::kPortGuid, guest.guid)));

    settings.enable_virt_rec_ext = true;
    show();
    CHECK(count(SaAttribute::node_record) == nodes + 1);
    CHECK(count(SaAttribute::port_info_record) == ports + 1);
    CHECK(count(SaAttribute::guid_info_record) == nodes);
    CHECK(count(SaAttribute::link_record) == 2 * (12 + 8));
    const Bytes node = ask(guest, SaRequest(SaAttribute::node_record).with(node_record::kLid, 100)).records.at(0);
    Attribute info;
    std::copy_n(node.begin() + node_record::kNodeInfoAt, 40, info.bytes.begin());
    CHECK(info.wide(IB_NODE_GUID_F) == 0x10a1);
    CHECK(info.wide(IB_NODE_PORT_GUID_F) == 0xa1);
    CHECK(info[IB_NODE_PARTITION_CAP_F] == 16);
    CHECK(std::string(node.begin() + node_record::kDescriptionAt, node.begin() + node_record::kDescriptionAt + 5) ==
          "guest");

    const SaResponse own =
        ask(guest, SaRequest(SaAttribute::port_info_record).with(port_info_record::kLid, 100).trusted());
    std::copy_n(own.records.at(0).begin() + port_info_record::kPortInfoAt, 64, info.bytes.begin());
    CHECK(info[IB_PORT_LID_F] == 100);
    CHECK(info.wide(IB_PORT_MKEY_F) == 0);
    CHECK(fabric.can(port("node0"), capability::kIsSm));
    CHECK((info[IB_PORT_CAPMASK_F] & (1U << 16 | capability::kIsSm)) == 1U << 16);
}

TEST_CASE_METHOD(ShownSubnet, "a virtual port that is starting is served, and refused nothing until it is Active") {
    const Sender guest = add("node1", 0xa1, 100);
    change("node1", [](std::vector<VirtualPort>& ports) { ports[0].state = PortState::init; });
    show(PortState::init);
    CHECK(grants(guest, join_request(guest.gid(), kBroadcast)));
    CHECK(!ask(guest, path_request(guest.gid(), {kLinkLocalPrefix, 0xdead})).answered);
    // The answer to the Set that activated it is lost.
    show();
    change("node1", [](std::vector<VirtualPort>& ports) { ports[0].state = PortState::active; });
    show();
    CHECK(Mad::from(sent.back().mad).status() == status::kNoRecords);
    CHECK(receivers() == std::multiset{physical("node1").guid});
}

}  // namespace
}  // namespace weft
