#include "election/sm_info.hpp"
#include "replication/channel.hpp"
#include "tests/sharing/pair.hpp"

namespace weft {
namespace {

bool is_sealed_call(const Mad& mad) {
    return mad.is_smp() && mad.smp_attribute() == SmpAttribute::sm_info && replication::is_call(mad.modifier());
}

TEST_CASE("a manager without the secret gets neither the state nor the subnet, even when the master dies") {
    ManagerPair site(with_secret);
    site.start_both();
    site.partition(site.first, "add", "A", "node1", "0x10");
    Settings settings = lab_settings();
    settings.sm_priority = 15;
    settings.manager_secret = GENERATE("", "another secret, of thirty-two letters");
    ManagerHost& stranger = site.lab.start_manager("node4", settings);
    site.settle();
    CHECK(site.first.is_master());
    CHECK(stranger->status().steering->partitions.empty());
    CHECK_THAT(problems_of(site.first), contains("it does not have the secret"));
    CHECK_THAT(site.hand_over(site.first, "node4").dump(), contains("it does not have the secret"));

    // It stays a standby, as one that polls slowly would.
    site.lab.network.filter([&](PortRef from, PortRef to, Mad& mad) {
        if (from != site.first.port || to != stranger.port || !mad.is_response()) return true;
        const SmInfo master{.guid = site.lab.fabric()[from].guid, .key = 1, .state = SmState::master, .is_weft = true};
        mad = mad.smp_response(status::kOk, master.encode(SmInfoIn::reply));
        return true;
    });
    site.first.kill();
    site.settle();
    CHECK(site.second.is_master());
    CHECK(site.holds("node1", 0x8010));
}

TEST_CASE("with a secret, a command that shows only sm_key is not obeyed") {
    const bool has_secret = GENERATE(false, true);
    ManagerPair site(has_secret ? with_secret : ManagerPair::Configure());
    site.start_both();
    Mad command = Mad::request(MadClass::lid_routed, Method::set, static_cast<std::uint16_t>(SmpAttribute::sm_info),
                               static_cast<std::uint32_t>(SmCommand::handover));
    command.set_smp_data(SmInfo{site.lab.fabric()[site.first.port].guid, 1, 0, 9, SmState::master}.encode());
    site.second.transport().inject({{site.lab.lid("node4")}, {command.bytes.begin(), command.bytes.end()}});
    site.settle();
    CHECK(site.second.log.count("Entering MASTER state") == (has_secret ? 0 : 1));
}

TEST_CASE("a recorded handover cannot be played again, before or after a restart") {
    ManagerPair site(with_secret);
    site.start_both();
    std::vector<Mad> recorded;
    site.lab.network.filter([&](PortRef, PortRef to, Mad& mad) {
        if (is_sealed_call(mad) && !mad.is_response() && to == site.second.port) recorded.push_back(mad);
        return true;
    });
    site.hand_over(site.first, "node9");
    site.settle();
    site.lab.network.filter({});
    site.hand_over(site.second, "node0");
    site.settle();
    REQUIRE(!recorded.empty());
    if (GENERATE(false, true)) site.start(site.second);
    for (const Mad& mad : recorded) site.second.transport().inject({{}, {mad.bytes.begin(), mad.bytes.end()}});
    site.settle();
    CHECK(site.second.log.count("Entering MASTER state") == 1);
    CHECK(site.first.is_master());
}

TEST_CASE("a call that is changed on its way is not taken, and the copy follows once the wire is sound") {
    ManagerPair site(with_secret);
    site.start(site.first);
    site.partition(site.first, "add", "A", "node1", "0x10");
    unsigned answers = 0;
    site.lab.network.filter([&](PortRef, PortRef, Mad& mad) {
        if (is_sealed_call(mad) && mad.is_response()) mad.bytes[Mad::kSmpDataOffset + 9 + answers++ % 16] ^= 1;
        return true;
    });
    site.start(site.second);
    CHECK(site.second->status().steering->partitions.empty());
    site.lab.network.filter({});
    site.lab.run_for(30s);
    CHECK(site.second->status().steering->partitions.size() == 1);
    CHECK_THAT(problems_of(site.second), Catch::Matchers::Equals(""));
}

TEST_CASE("M_Keys are copied only under a secret") {
    const bool has_secret = GENERATE(false, true);
    ManagerPair site(has_secret ? with_secret : ManagerPair::Configure());
    site.first.settings.m_key = site.second.settings.m_key = 0x5ec2e7;
    site.start(site.first);
    // The standby cannot read this one's key for itself.
    const std::string absent = guid_text(site.lab.fabric()[site.lab.end_port("node4")].guid);
    site.lab.network.power_off(site.lab.node("node4"));
    site.start(site.second);
    const auto& files = site.second.store.files;
    REQUIRE(site.second->status().version == site.first->status().version);
    CHECK((files.contains("guid2mkey") && files.at("guid2mkey").find(absent) != std::string::npos) == has_secret);
}

TEST_CASE("without a secret, a manager that lacks the M_Key gets no copy") {
    ManagerPair site;
    site.first.settings.m_key = 0x5ec2e7;
    site.start(site.first);
    site.partition(site.first, "add", "A", "node1", "0x10");
    // At protection level 0 it would read the key from any port.
    site.lab.network.filter([&](PortRef from, PortRef, Mad& mad) {
        if (from == site.second.port && is_sealed_call(mad)) mad.set_wide(IB_MAD_MKEY_F, 0);
        return true;
    });
    site.start(site.second);
    CHECK(site.second->status().steering->partitions.empty());
}

TEST_CASE("a manager that missed a change of the M_Key seed still gets the state") {
    ManagerPair site(with_secret);
    for (ManagerHost* manager : {&site.first, &site.second}) {
        manager->settings.m_key = 0x5ec2e7;
        manager->settings.m_key_per_port = true;
    }
    site.first.settings.sm_priority = 0;
    site.second.settings.master_sm_priority = 14;
    site.start_both();
    site.partition(site.first, "add", "A", "node1,node2", "0x10");
    site.first.kill();
    site.settle();
    site.partition(site.second, "remove", "A", "node1");
    site.second.settings.m_key = 0xacce55;
    site.second.reload();
    site.settle();
    site.start(site.first);
    site.second.kill();
    site.lab.run_for(30s);
    CHECK(site.lab.fabric()[site.lab.end_port("node5")].info[IB_PORT_SMLID_F] == site.lab.lid("node0"));
    CHECK_FALSE(site.holds("node1", 0x8010));
    CHECK(site.holds("node2", 0x8010));
}

TEST_CASE("the secret is not among the settings that the status shows") {
    ManagerPair site(with_secret);
    site.start(site.first);
    CHECK(site.first->status().settings->manager_secret.empty());
}

}  // namespace
}  // namespace weft
