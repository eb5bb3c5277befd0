#include "tests/torture/setting.hpp"

#include "topology/features.hpp"
#include "topology/topology.hpp"

namespace weft::torture {
namespace {

constexpr std::array kDesigns{
    Design{"fat-tree:leaves=4,spines=2,hosts=2", "ftree"},
    Design{"fat-tree:leaves=3,spines=3,hosts=2,trunk=2", "auto", true},
    Design{"torus:size=3x3,hosts=1", "updn", false, true},
    Design{"random:switches=8,degree=4,hosts=1", "nue", false, true},
    Design{"mesh:size=3x3,hosts=1", "dnup"},
    Design{"fat-tree:leaves=4,spines=2,hosts=2", "minhop"},
    Design{"mesh:size=2x4,hosts=1", "sssp"},
    Design{"torus:size=6,hosts=1", "auto", true},
    Design{"torus:size=5x3,hosts=1", "torus-2QoS", true},
    Design{"torus:size=7,hosts=1", "lash", true, true},
    Design{"random:switches=8,degree=4,hosts=1", "dfsssp", true, true},
    Design{"mesh:size=2x2x2,hosts=1", "dor", true},
    Design{"dragonfly:groups=4,switches=3,hosts=1", "dragonfly", true},
    Design{"fat-tree:leaves=4,spines=3,hosts=2", "nue", false, true},
};

}  // namespace

Setting choose_setting(std::uint64_t seed, const Wishes& wishes, Dice& dice) {
    Setting setting{kDesigns.at(seed % kDesigns.size())};
    setting.managers = 1 + dice.below(3);
    if (setting.managers > 1) setting.trust = static_cast<Trust>(seed / kDesigns.size() % 3);
    setting.lmc = dice.one_of({0, 0, 0, 1, 2});
    setting.has_sparse_lids = dice.chance(0.7);
    setting.has_leftovers = dice.chance(0.3);
    setting.is_lossy = dice.chance(0.5);
    setting.m_key = dice.one_of({0, 0, 0x5ec2e7});
    setting.m_key_protection = dice.below(3);
    setting.routing_time = dice.one_of<Duration>({0ms, 0ms, 3ms, 200ms, 1500ms});
    const std::uint64_t round = seed / kDesigns.size();
    if (round % 3 == 2 && round / 3 % 2 == 1) {
        setting.trust = Trust::by_secret;
        setting.has_keys_per_port = true;
        setting.m_key = dice.one_of({0, 0x5ec2e7, 0x5ec2e7, 0x5ec2e7});
        // At level 2, a standby that starts late would need the master's caches.
        setting.m_key_protection = setting.managers == 1 ? 1 + dice.below(2) : 1;
    }
    // Each feature has one round in eleven to itself, and shares another.
    const auto is_due = [&](unsigned own) { return !wishes.plain && (round % 11 == own || round % 11 == 9); };
    setting.has_virtual_ports = wishes.virtual_ports || is_due(4);
    setting.is_adaptive = wishes.adaptive_routing || is_due(6);
    setting.has_jobs = wishes.jobs || is_due(1);
    return setting;
}

Fabric build_fabric(const Setting& setting, Dice& dice) {
    std::string topology = setting.design.topology;
    // Only parallel links give these shapes any groups.
    if (setting.is_adaptive && !topology.starts_with("fat-tree") && !topology.starts_with("random"))
        topology += ",trunk=2";
    Fabric fabric = load_topology(topology);
    const double share = dice.one_of({1.0, 0.7});
    const unsigned few_groups = dice.one_of({kUsualGroups, kUsualGroups, 2U, 3U});
    std::vector<Features> features(fabric.nodes.size());
    for (Features& device : features) {
        if (setting.has_virtual_ports) device.vports = dice.below(3);
        device.adaptive = setting.is_adaptive && dice.chance(share);
        if (dice.chance(0.5)) device.groups = few_groups;
    }
    add_features(fabric, features);
    return fabric;
}

std::string Setting::text() const {
    return fmt::format(
        "{} with {}, {} managers, LMC {}, routing in {:.0f} ms{}{}{}{}{}{}{}{}{}", design.topology, design.engine,
        managers, lmc, in_milliseconds(routing_time), has_sparse_lids ? ", sparse LIDs" : "",
        has_leftovers ? ", leftovers" : "", is_lossy ? ", lossy" : "", m_key != 0 ? ", M_Key" : "",
        has_keys_per_port ? ", keys per port" : "",
        std::array{"", ", allowed_sm_guids", ", a secret"}.at(static_cast<std::size_t>(trust)),
        has_virtual_ports ? ", virtual ports" : "", is_adaptive ? ", adaptive routing" : "", has_jobs ? ", jobs" : "");
}

}  // namespace weft::torture
