#include "tests/torture/schedule.hpp"

#include "tests/lab/inspection.hpp"
#include "tests/lab/members.hpp"
#include "tests/lab/referee.hpp"

namespace weft {
namespace {

struct Setting {
    const char* topology;
    const char* engine;
    /// The engine may assign SLs or VLs.
    bool uses_lanes = false;
};
constexpr std::array kSettings{
    Setting{"fat-tree:leaves=4,spines=2,hosts=2", "ftree"},
    Setting{"fat-tree:leaves=3,spines=3,hosts=2,trunk=2", "auto", true},
    Setting{"torus:size=3x3,hosts=1", "updn"},
    Setting{"random:switches=8,degree=4,hosts=1", "nue"},
    Setting{"mesh:size=3x3,hosts=1", "dnup"},
    Setting{"fat-tree:leaves=4,spines=2,hosts=2", "minhop"},
    Setting{"mesh:size=2x4,hosts=1", "sssp"},
    Setting{"torus:size=6,hosts=1", "auto", true},
    Setting{"torus:size=5x3,hosts=1", "torus-2QoS", true},
    Setting{"torus:size=7,hosts=1", "lash", true},
    Setting{"random:switches=8,degree=4,hosts=1", "dfsssp", true},
    Setting{"mesh:size=2x2x2,hosts=1", "dor", true},
    Setting{"dragonfly:groups=4,switches=3,hosts=1", "dragonfly", true},
};

constexpr std::uint16_t kTenantKey = 0x8001;

class Schedule {
public:
    Schedule(std::uint64_t seed, const ScheduleOptions& options)
        : setting_(kSettings.at(seed % kSettings.size())),
          random_(seed),
          lab_(setting_.topology, seed),
          referee_(lab_, options.breaks_order, seed),
          has_sick_switch_(options.has_sick_switch) {
        const Fabric& fabric = lab_.as_built;
        for (NodeId node = 0; node < fabric.nodes.size(); ++node) {
            (fabric[node].is_switch() ? switches_ : hosts_).push_back(node);
            for (const PortRef port : fabric.linked_ports(node))
                if (port < fabric[port].peer) cables_.push_back(port);
        }
        for (const NodeId host : hosts_) {
            const PortRef port = fabric.linked_ports(host).front();
            members_.join(port, Gid::broadcast(kDefaultPKey));
            if (chance(0.5)) members_.join(port, ip_group(1));
            if (host % 2 == 0) continue;
            tenants_.push_back(port);
            members_.join(port, Gid::broadcast(kTenantKey));
        }
    }

    ScheduleResult play() {
        start_managers();
        lab_.run_for(15s);
        const std::map<PortRef, Lid> lids = present_lids();
        if (chance(0.6))
            lab_.network.conditions() = {.loss = 0.02,
                                         .repeat = 0.01,
                                         .delay = 0.002,
                                         .reorder = 0.05,
                                         .trap_loss = chance(0.2) ? 1 : 0.1,
                                         .missing_timeout_notice = 0.2};
        lab_.network.conditions().training_time = chance(0.5) ? 2ms : 1500ms;
        for (unsigned events = 3 + below(8); events > 0; --events) {
            if (has_sick_switch_) change_sick_switch();
            strike();
            members_.notice_links();
            lab_.run_for(std::array<Duration, 5>{0us, 300us, 5ms, 1s, 12s}.at(below(5)));
        }
        heal();
        const std::string failure = referee_.violation() + judge(lids);
        return {fmt::format("{} with {}, {} managers", setting_.topology, setting_.engine, lab_.managers.size()),
                failure, referee_.checks(), referee_.saw_overtaken_set()};
    }

private:
    unsigned below(std::size_t limit) { return random_() % limit; }
    bool chance(double probability) { return below(1000) < probability * 1000; }

    void start_managers() {
        for (unsigned count = 1 + below(3), first = below(hosts_.size()); count > 0; --count) {
            Settings settings = lab_settings({setting_.engine});
            add_partition(settings, lab_, kTenantKey, tenants_);
            settings.sm_priority = below(3);
            settings.qos = setting_.uses_lanes;
            const std::string name = lab_.as_built[hosts_[(first + 2 * count) % hosts_.size()]].name();
            lab_.start_manager(name.substr(0, name.find(' ')), settings);
            lab_.run_for(1ms * below(20));
        }
    }

    void strike() {
        ManagerHost& host = lab_.managers[below(lab_.managers.size())];
        switch (below(8)) {
            case 0:
            case 1: return lab_.network.cut(cables_[below(cables_.size())]);
            case 2: return restore_cables(0.5);
            case 3: return lab_.network.reboot(switches_[below(switches_.size())]);
            case 4: return host.running() && chance(0.3) ? host.stop() : host.kill();
            case 5: return host.start();
            case 6: return split();
            default: return restore_cables(1);
        }
    }

    void cure_switches() {
        for (const NodeId node : switches_) referee_.afflict(node, MftFault::none);
    }

    void change_sick_switch() {
        if (chance(0.5)) return;
        cure_switches();
        const NodeId sick = switches_[below(switches_.size())];
        referee_.afflict(sick, std::array{MftFault::refuses, MftFault::loses, MftFault::forgets}.at(below(3)));
    }

    void split() {
        const NodeId border = switches_[1 + below(switches_.size() - 1)];
        for (const PortRef cable : cables_)
            if (lab_.as_built.is_trunk(cable) && (cable.node < border) != (lab_.as_built[cable].peer.node < border))
                lab_.network.cut(cable);
    }

    void restore_cables(double share) {
        for (const PortRef cable : cables_)
            if (!lab_.fabric()[cable].peer && chance(share)) lab_.restore(cable);
    }

    void heal() {
        restore_cables(1);
        lab_.run_for(3s);
        lab_.network.conditions() = {};
        cure_switches();
        if (std::ranges::none_of(lab_.managers, &ManagerHost::running)) lab_.managers.front().start();
        lab_.run_for(90s);
        // Ports that were found in a running fabric's tables keep their traffic for two minutes.
        lab_.run_for(125s);
        lab_.run_until_quiet();
    }

    std::map<PortRef, Lid> present_lids() const {
        std::map<PortRef, Lid> lids;
        for (const PortRef port : lab_.as_built.end_ports()) lids[port] = lab_.fabric()[port].lid();
        return lids;
    }

    std::string judge(const std::map<PortRef, Lid>& lids_before) const {
        if (const auto masters = std::ranges::count_if(lab_.managers, &ManagerHost::is_master); masters != 1)
            return fmt::format("{} masters in the end. ", masters);
        for (const auto& [port, lid] : present_lids())
            if (lid != lids_before.at(port) && !referee_.saw_lid_clash())
                return fmt::format("{} went from LID {} to {}. ", lab_.fabric().name(port), lids_before.at(port), lid);
        for (const PortRef port : lab_.as_built.end_ports())
            if (std::ranges::count(lab_.network.pkeys(port), kTenantKey) != std::ranges::count(tenants_, port))
                return fmt::format("{} has the wrong P_Keys. ", lab_.fabric().name(port));
        return lab_.faults() + members_.faults();
    }

    Setting setting_;
    std::mt19937_64 random_;
    Lab lab_;
    Referee referee_;
    bool has_sick_switch_;
    Members members_{lab_};
    std::vector<PortRef> tenants_;
    std::vector<NodeId> switches_;
    std::vector<NodeId> hosts_;
    std::vector<PortRef> cables_;
};

}  // namespace

ScheduleResult play_schedule(std::uint64_t seed, const ScheduleOptions& options) {
    try {
        return Schedule(seed, options).play();
    } catch (const Error& error) {
        return {"", error.what()};
    }
}

}  // namespace weft
