// What the programs make of a site's files.
#include "base/text.hpp"
#include "tests/service/host.hpp"

namespace weft {
namespace {

TEST_CASE_METHOD(Host, "the subnet comes up despite a flaw in every hint file") {
    config =
        write("opensm.conf",
              join({"partition_config_file (null)", "max_op_vls 8", "routing_engine file,updn",
                    "lfts_file " + write("lfts", "0x0001 001\n"), "root_guid_file " + write("roots", "spines\n"),
                    "hop_weights_file " + write("weights", "0x1 2\n"), "node_name_map_name " + write("map", "0x1\n")},
                   "\n"));
    const std::string log = bring_up().out();
    for (const char* said : {"max_op_vls: 8 is more", "lfts:1: an entry comes before",
                             "roots:1: ", "weights:1: ", "map:1: ", "updn tables configured"})
        CHECK_THAT(log, contains(said));
}

TEST_CASE_METHOD(Host, "check-config counts the hosts that are cut off") {
    const std::string islands =
        write("islands.yaml", "switches: [x, y]\nhosts: [p, q, r]\nlinks: [[x, p], [y, q], [y, r]]\n");
    CHECK_THAT(ask({"check-config", "-F", config, "--topology", islands})["warnings"].dump(),
               contains("2 of 3 hosts are cut off"));
}

TEST_CASE_METHOD(Host, "check-config and a dry run say that adaptive routing ends, where it may be on") {
    const bool is_adaptive = GENERATE(true, false);
    const Words flags{"-R", is_adaptive ? "ar_updn" : "updn"};
    Process& trial = simulate(flags + Words{"--dry-run"});
    REQUIRE(trial.exit_status() == 0);
    for (const std::string& said : {trial.out(), ctl(Words{"check-config", "-F", config} + flags).out()})
        CHECK((said.find("can halve the bisection") != std::string::npos) == is_adaptive);
}

}  // namespace
}  // namespace weft
