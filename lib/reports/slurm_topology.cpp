// Slurm wants a tree in which a switch has either nodes or switches below it, and each node is on one leaf.
// The levels above the leaves are groups by distance: real switches do not form a tree, and may have hosts anywhere.
#include "model/hosts.hpp"
#include "model/reachability.hpp"
#include "reports/exports.hpp"

namespace weft::control {
namespace {

using SortedNames = std::set<std::string, NaturalOrder>;

class SlurmTree {
public:
    explicit SlurmTree(const Fabric& fabric) : fabric_(fabric) {
        place_hosts();
        if (hosts_.empty())
            fail("no adapter carries a host's name; run rdma-ndd on the hosts, or set node_name_map_name");
        std::vector<Group> groups = write_leaves();
        for (unsigned reach = 1; groups.size() > 1; ++reach) groups = merge_alike(groups, reach);
    }

    std::string text() const {
        return "# For TopologyPlugin=topology/tree. Written by weftctl export.\n"
               "# Slurm ignores topology.conf where there is a topology.yaml.\n" +
               remarks_ + lines_;
    }

private:
    static constexpr std::uint8_t kOutOfReach = 255;

    struct Group {
        std::string name;
        /// By leaf, the fewest hops from one of this group's.
        std::vector<std::uint8_t> distances;
    };

    void place_hosts() {
        std::vector<PortRef> ports = host_ports(fabric_);
        std::ranges::sort(ports, {}, [&](PortRef port) {
            return std::tuple{fabric_[port.node].name(), fabric_[port].guid};
        });
        const HostNames names(fabric_);
        std::set<std::string> placed;
        for (const PortRef port : ports) {
            const PortRef peer = fabric_[port].peer;
            if (fabric_[port.node].type == NodeType::router || !peer) continue;
            const NodeId leaf = fabric_[peer.node].is_switch() ? peer.node : std::min(peer.node, port.node);
            const std::string name = names.brief(fabric_[port.node]);
            if (name.empty())
                remarks_ += fmt::format("# Left out, as it carries no host's name: {} on {}\n",
                                        guid_text(fabric_[port].guid), guid_text(fabric_[leaf].guid));
            else if (placed.insert(lower_case(name)).second)
                hosts_[leaf].insert(name);
        }
    }

    /// Managed switches call themselves "MF0;NAME:MODEL/U1", and the boards of a director "MF0;NAME:MODEL/L01/U1".
    static std::string short_name(const Node& node) {
        std::string name = node.name();
        const auto parts = split(name, ";:/");
        if (parts.size() < 3 || parts[0] != "MF0") return name;
        return parts.size() < 5 ? std::string(parts[1]) : fmt::format("{}-{}{}", parts[1], parts[3], parts[4]);
    }

    std::string unique_name(std::string wanted, Guid guid) {
        for (char& letter : wanted)
            if (!std::isalnum(static_cast<unsigned char>(letter)) && letter != '-') letter = '_';
        if (wanted.empty() || wanted.find("Mellanox") != std::string::npos || taken_.contains(wanted))
            wanted = fmt::format("sw-{:016x}", guid);
        while (!taken_.insert(wanted).second) wanted += '_';
        return wanted;
    }

    std::string write(const std::string& wanted, Guid guid, const char* key, const SortedNames& below) {
        std::string name = unique_name(wanted, guid);
        lines_ += fmt::format("SwitchName={} {}={}\n", name, key, join({below.begin(), below.end()}, ","));
        return name;
    }

    std::vector<std::uint8_t> distances_to_leaves(NodeId leaf) const {
        const auto hops = distances_from(fabric_, leaf, [&](PortRef port) { return fabric_.is_trunk(port); });
        std::vector<std::uint8_t> by_leaf;
        by_leaf.reserve(hosts_.size());
        for (const auto& [other, names] : hosts_) by_leaf.push_back(std::min<std::uint32_t>(hops[other], kOutOfReach));
        return by_leaf;
    }

    std::vector<Group> write_leaves() {
        std::map<std::string, NodeId, NaturalOrder> by_first_host;
        for (const auto& [leaf, names] : hosts_) by_first_host[*names.begin()] = leaf;
        std::vector<Group> leaves;
        leaves.reserve(hosts_.size());
        for (const auto& [host, leaf] : by_first_host)
            leaves.push_back({write(short_name(fabric_[leaf]), fabric_[leaf].guid, "Nodes", hosts_[leaf]),
                              distances_to_leaves(leaf)});
        return leaves;
    }

    /// Groups become one if they have the same leaves within `reach`. Storage that is near to all islands thus joins
    /// none of them, and does not join them to each other.
    std::vector<Group> merge_alike(const std::vector<Group>& groups, unsigned reach) {
        std::map<std::vector<bool>, std::size_t> number_of;
        std::vector<Group> merged;
        std::vector<SortedNames> parts;
        for (const Group& group : groups) {
            std::vector<bool> near(group.distances.size());
            for (std::size_t leaf = 0; leaf < near.size(); ++leaf) near[leaf] = group.distances[leaf] <= reach;
            const std::size_t number = number_of.try_emplace(std::move(near), merged.size()).first->second;
            if (number == merged.size()) merged.push_back(group);
            std::ranges::transform(merged[number].distances, group.distances, merged[number].distances.begin(),
                                   std::ranges::min);
            parts.resize(merged.size());
            parts[number].insert(group.name);
        }
        for (std::size_t number = 0; number < merged.size(); ++number)
            if (parts[number].size() > 1)
                merged[number].name = write(merged.size() == 1 ? "fabric" : fmt::format("hops{}-{}", reach, number), 0,
                                            "Switches", parts[number]);
        return merged;
    }

    const Fabric& fabric_;
    std::map<NodeId, SortedNames> hosts_;
    std::set<std::string> taken_;
    std::string remarks_;
    std::string lines_;
};

}  // namespace

std::string slurm_topology(const Fabric& fabric) { return SlurmTree(fabric).text(); }

}  // namespace weft::control
