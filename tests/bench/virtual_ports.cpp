// Counts what virtual ports cost on the simulator: at a cold start, for one that comes and goes, for a poll and at a
// restart. Simulated time counts the wire and the devices. Real time is computing, with the simulator's own.
#include "model/hosts.hpp"
#include "tests/lab/lab.hpp"

namespace weft {
namespace {

constexpr const char* kUsualCloud = "fat-tree:leaves=32,spines=16,hosts=32,vports=16";

/// The simulated time runs until the last Set.
void measure(Lab& lab, const Time& last_set, std::string_view name, const Action& act) {
    const sim::DeviceCounters before = lab.counters();
    const Time start = lab.clock.now();
    const auto real_start = std::chrono::steady_clock::now();
    act();
    lab.run_until_quiet();
    const sim::DeviceCounters after = lab.counters();
    fmt::print("{}: {} Gets, {} Sets ({} of LFTs); {:.1f} ms simulated, {:.0f} ms real\n", name,
               after.gets - before.gets, after.sets - before.sets, after.lft_sets - before.lft_sets,
               in_milliseconds(std::max(last_set, start) - start),
               in_milliseconds(std::chrono::steady_clock::now() - real_start));
}

void count_running(const Lab& lab) {
    std::size_t all = 0;
    for (const PortRef host : host_ports(lab.fabric()))
        for (const auto& [index, function] : lab.network.virtual_ports(host)) {
            if (function.state != PortState::active)
                fail("a virtual port of {} is not Active", lab.fabric().name(host));
            ++all;
        }
    fmt::print("    {} virtual ports are Active\n", all);
}

void measure_all(const std::string& topology) {
    Lab lab(topology);
    Time last_set{};
    lab.network.on_set([&](NodeId, SmpAttribute, std::uint32_t) { last_set = lab.clock.now(); });
    ManagerHost& sm = lab.add_manager("", lab_settings({"ftree"}));
    sm.settings.virtual_ports = true;
    sm.settings.sweep_interval = 0;
    const PortRef host = host_ports(lab.fabric()).back();
    std::uint16_t index = 0;
    measure(lab, last_set, "cold start", [&] { sm.start(); });
    count_running(lab);
    measure(lab, last_set, "one comes", [&] { index = lab.network.add_virtual_port(host); });
    count_running(lab);
    measure(lab, last_set, "one goes", [&] { lab.network.remove_virtual_port(host, index); });
    constexpr unsigned kInterval = 60;
    sm.settings.sweep_interval = kInterval;
    measure(lab, last_set, "restart", [&] {
        sm.stop();
        sm.start();
    });
    measure(lab, last_set, "periodic sweep", [&] { lab.run_for(std::chrono::seconds(kInterval)); });
    count_running(lab);
}

}  // namespace
}  // namespace weft

int main(int argc, char** argv) try {
    if (argc > 2) weft::fail("usage: weft-bench-virtual-ports [FAT_TREE]");
    weft::measure_all(argc == 2 ? argv[1] : weft::kUsualCloud);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
