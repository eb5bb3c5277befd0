// Times a cold start and a repair on the simulator. Its clock counts the wire and the devices, and no computing.
#include "tests/lab/lab.hpp"

namespace weft {
namespace {

void time_profile(const std::string& topology, const sim::Profile& profile) {
    Lab lab(topology);
    lab.network.use_profile(profile);
    Settings settings = lab_settings({"ftree"});
    settings.sweep_interval = 0;
    const ManagerHost& sm = lab.start_manager("", settings);
    const Time start = lab.clock.now();
    if (!lab.clock.run_until([&] { return sm.log.count("SUBNET UP") > 0; }, 1h)) fail("the subnet did not come up");
    const Duration cold_start = lab.clock.now() - start;
    lab.run_until_quiet();

    const Time cut = lab.clock.now();
    Time last_write = cut;
    lab.network.on_set([&](NodeId, SmpAttribute attribute, std::uint32_t) {
        if (attribute == SmpAttribute::lft) last_write = lab.clock.now();
    });
    lab.network.cut(lab.fabric().linked_ports(lab.node("leaf1")).back());
    lab.run_until_quiet();
    fmt::print("Simulated, '{}' devices, without computing: cold start {:.2f} s, one cable fails {:.1f} ms\n",
               profile.name, in_seconds(cold_start), in_milliseconds(last_write - cut));
}

}  // namespace
}  // namespace weft

int main(int argc, char** argv) try {
    if (argc != 2) weft::fail("usage: weft-bench-simulated FAT_TREE");
    for (const weft::sim::Profile& profile : {weft::sim::kFastProfile, weft::sim::kSlowProfile})
        weft::time_profile(argv[1], profile);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
