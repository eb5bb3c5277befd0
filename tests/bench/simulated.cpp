// Times a cold start, a repair and a storm of joins on the simulator. Its clock counts the wire and the devices, and no
// computing.
#include "model/hosts.hpp"
#include "tests/lab/sa_client.hpp"

namespace weft {
namespace {

/// What the SA needs for this is computing, so the time is real, and includes the simulator's own.
void time_join_storm(Lab& lab) {
    const std::vector<PortRef> hosts = host_ports(lab.fabric());
    std::deque<sim::Client> clients;
    for (const PortRef host : hosts) clients.emplace_back(lab.network, host);
    std::size_t over = 0;
    std::size_t joined = 0;
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < hosts.size(); ++i) {
        const SaRequest join =
            join_request({kLinkLocalPrefix, lab.fabric()[hosts[i]].guid}, Gid::broadcast(kDefaultPKey));
        clients[i].send(clients[i].administrator(), join.mad.bytes, {1s, 0}, [&](const Message& answer) {
            ++over;
            joined += !answer.timed_out && Mad::from(answer.mad).status() == status::kOk ? 1 : 0;
        });
    }
    lab.clock.run_until([&] { return over == hosts.size(); }, 2s);
    fmt::print("Simulated: of {} hosts that join at once, {} are let in at the first try, in {:.0f} ms of real time\n",
               hosts.size(), joined, in_milliseconds(std::chrono::steady_clock::now() - start));
}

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
    lab.network.on_set({});
    time_join_storm(lab);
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
