// What doctor says of a hostile host.
#include "tests/keys/keyed_site.hpp"
#include "tests/operations/desk.hpp"
#include "tests/settings/site.hpp"

namespace weft {
namespace {

constexpr const char* kTenants = "Default=0x7fff, ipoib : ALL=limited, SELF=full; red=0x30 : ALL_CAS=full;";

Settings with_tenants(const std::string& lines, const std::string& partitions = kTenants) {
    const TemporaryDirectory folder;
    return configured(fmt::format("partition_config_file {}\n{}", folder.write("partitions.conf", partitions), lines));
}

TEST_CASE("each setting that is weakened is named as the one that stops a hostile host") {
    const std::string hardened =
        "m_key 0x8c1f5ec2e7a94d03\nm_key_per_port TRUE\nsa_key 0xd2405ec2e7b1186f\nallowed_sm_guids 0\n"
        "sa_enhanced_trust_model TRUE\nsa_etm_allow_untrusted_proxy_requests FALSE\n"
        "sa_etm_allow_untrusted_guidinfo_rec FALSE\nsa_etm_max_num_mcgs 64\n";
    CHECK(exposures_of(with_tenants(hardened)).empty());
    for (const auto& [line, advice] : {std::pair{"m_key_per_port FALSE", "m_key_per_port TRUE"},
                                       {"m_key_per_port FALSE\nm_key 0", "set m_key to"},
                                       {"m_key 0x51", "set m_key to"},
                                       {"m_key_lease_period 60", "m_key_lease_period 0"},
                                       {"sa_key 1", "set sa_key"},
                                       {"part_enforce out", "part_enforce both"},
                                       {"congestion_control TRUE", "set cc_key"},
                                       {"allowed_sm_guids 0x10", "manager_secret_file"},
                                       {"sa_etm_allow_untrusted_proxy_requests TRUE", "proxy_requests FALSE"},
                                       {"sa_etm_allow_untrusted_guidinfo_rec TRUE", "guidinfo_rec FALSE"},
                                       {"sa_etm_max_num_mcgs 0", "set sa_etm_max_num_mcgs"},
                                       {"sa_check_sgid_spoofing FALSE", "sa_check_sgid_spoofing TRUE"}}) {
        const std::string weakening = line;
        CAPTURE(weakening);
        const std::vector<Exposure> found = exposures_of(with_tenants(hardened + weakening));
        REQUIRE(found.size() == 1);
        CHECK_THAT(std::string(found[0].advice), contains(advice));
    }
    const auto open = exposures_of(with_tenants(hardened, "Default=0x7fff : ALL=full; red=0x30 : ALL_CAS=full;"));
    REQUIRE(open.size() == 1);
    CHECK_THAT(std::string(open[0].advice), contains("ALL=limited"));
}

TEST_CASE("doctor speaks of hostile hosts only where there are tenants, in notes that follow a reload") {
    Desk desk(kTree);
    CHECK_THAT(desk.says("doctor"), !contains("hostile"));
    desk.sm.settings = with_tenants("");
    desk.sm.reload();
    desk.lab.run_until_quiet();
    CHECK_THAT(desk.says("doctor"), contains("set m_key to") && contains("allowed_sm_guids") &&
                                        contains("manager_secret_file") && !contains("\"warning\""));
    give_keys(desk.sm, kFirstSeed);
    desk.lab.run_until_quiet();
    CHECK_THAT(desk.says("doctor"), !contains("set m_key") && contains("set sa_key") && !contains("5ec2e7"));
}

TEST_CASE("a standby's doctor warns of ports whose keys it does not know") {
    Desk desk(kTree, with_keys(kFirstSeed));
    ManagerHost& standby = desk.lab.start_manager("node7", with_keys(kSecondSeed));
    desk.lab.run_until_quiet();
    CHECK_THAT(desk.ask(standby, "doctor").dump(), contains("18 ports have an M_Key that this manager does not know"));
    give_keys(standby, kFirstSeed);
    desk.lab.run_until_quiet();
    CHECK_THAT(desk.ask(standby, "doctor").dump(), !contains("M_Key"));
}

}  // namespace
}  // namespace weft
