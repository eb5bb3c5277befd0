// Random news of virtual ports, on a wire that loses SMPs, while the manager is still busy with the last.
#include <random>

#include "tests/lab/referee.hpp"
#include "tests/virtual_ports/cloud.hpp"

namespace weft {
namespace {

constexpr Guid kFirstMachine = 0x1000000;
constexpr unsigned kMachines = 10;

class Churn {
public:
    Churn(Cloud& cloud, unsigned seed) : cloud_(cloud), random_(seed), hosts_(host_ports(cloud.lab.fabric())) {
        deal_tenants();
    }

    void step() {
        sim::Network& network = cloud_.lab.network;
        const PortRef host = hosts_[pick(hosts_.size())];
        const unsigned choice = pick(14);
        if (choice < 10) return place(kFirstMachine + pick(kMachines), choice < 8 ? host : PortRef{});
        if (choice == 10 && host != cloud_.sm.port) network.reboot(host.node);
        if (choice == 11) {
            const PortRef uplink = cloud_.lab.as_built.linked_ports(cloud_.lab.as_built[host].peer.node).back();
            if (network.training()) return;
            network.cut(uplink);
            cloud_.lab.restore(uplink);
        }
        if (choice == 12) {
            deal_tenants();
            cloud_.sm.reload();
        }
        if (choice == 13) cloud_.sm.start();
    }
    Duration pause() { return 200us * (1U << pick(14)); }

    void check_keys() const {
        for (const auto& [guid, held] : cloud_.running()) {
            std::set<std::uint16_t> keys(held.second.begin(), held.second.end());
            keys.erase(0);
            CHECK(keys == std::set<std::uint16_t>{0x7fff, tenants_.at(guid)});
        }
    }

private:
    unsigned pick(std::size_t count) { return random_() % count; }

    void deal_tenants() {
        std::string policy = "Default : ALL, SELF=full;";
        for (Guid guid = kFirstMachine; guid < kFirstMachine + kMachines; ++guid) {
            tenants_[guid] = 1 + pick(4);
            policy += fmt::format("T{0}={0} : {1:#x};", tenants_[guid], guid);
        }
        cloud_.define(policy);
    }

    /// An invalid `host` stops the machine.
    void place(Guid machine, PortRef host) {
        sim::Network& network = cloud_.lab.network;
        if (const auto old = places_.extract(machine))
            network.remove_virtual_port(old.mapped().first, old.mapped().second);
        if (host)
            places_[machine] = {host, network.add_virtual_port(host, {.guid = machine, .needs_lid = machine % 4 != 0})};
    }

    Cloud& cloud_;
    std::mt19937 random_;
    std::vector<PortRef> hosts_;
    std::map<Guid, std::uint16_t> tenants_;
    std::map<Guid, std::pair<PortRef, std::uint16_t>> places_;
};

void churn(unsigned seed) {
    INFO("seed " << seed);
    const bool has_lanes = seed % 3 == 0;
    const bool is_adaptive = seed % 3 == 1;
    Cloud cloud(load_topology(has_lanes ? "torus:size=3x3,hosts=1,vports=0" : Cloud::tree(0) + ",adaptive=1"));
    if (has_lanes) cloud.sm.settings.routing.engines = {"lash"};
    cloud.sm.settings.adaptive_routing = is_adaptive;
    cloud.sm.settings.m_key = seed % 2;
    Referee referee(cloud.lab);
    Churn churn(cloud, seed);
    cloud.sm.start();
    cloud.lab.network.conditions().loss = seed % 4 == 0 ? 0.01 : 0;
    cloud.lab.network.conditions().trap_loss = 0.1;
    for (unsigned step = 0; step < 60; ++step) {
        cloud.lab.run_for(churn.pause());
        referee.catch_up();
        churn.step();
    }
    cloud.lab.network.conditions() = {};
    cloud.wait(40s);
    referee.catch_up();
    CHECK_THAT(cloud.faults() + referee.violation(), Catch::Equals(""));
    CHECK_THAT(cloud.problems(), !Catch::Contains("virtual port"));
    churn.check_keys();
}

TEST_CASE("after random changes all virtual ports run, with the keys of their tenants") {
    churn(GENERATE(range(0U, 3U)));
}

TEST_CASE("the same for more seeds", "[long]") { churn(GENERATE(range(3U, 12U))); }

}  // namespace
}  // namespace weft
