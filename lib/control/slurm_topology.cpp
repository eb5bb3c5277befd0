// Slurm wants a tree in which a switch has either nodes or switches below it, and each node is on one leaf.
#include "control/exports.hpp"
#include "fabric/hosts.hpp"

namespace weft::control {
namespace {

using SortedNames = std::set<std::string, NaturalOrder>;

class SlurmTree {
public:
    explicit SlurmTree(const Fabric& fabric) : fabric_(fabric) {
        place_hosts();
        climb();
    }

    std::string text() const {
        return "# For TopologyPlugin=topology/tree. Written by weftctl export.\n" + remarks_ + lines_;
    }

private:
    /// No tree is deeper. Switches that are farther from any leaf hang from the root.
    static constexpr unsigned kMostLevels = 8;

    struct Branch {
        std::string name;
        /// The leaves below it.
        std::set<NodeId> leaves;
        bool has_parent = false;
    };

    void place_hosts() {
        std::vector<PortRef> ports = host_ports(fabric_);
        std::ranges::sort(ports, {}, [&](PortRef port) {
            return std::tuple{fabric_[port.node].name(), fabric_[port].guid};
        });
        std::set<std::string> placed;
        for (const PortRef port : ports) {
            const PortRef peer = fabric_[port].peer;
            if (fabric_[port.node].type == NodeType::router || !peer) continue;
            const NodeId leaf = fabric_[peer.node].is_switch() ? peer.node : std::min(peer.node, port.node);
            ++adapters_[leaf];
            std::string name = host_name(fabric_[port.node]);
            name = name.substr(0, name.find('.'));
            if (name.empty())
                remarks_ += fmt::format("# Left out, as it carries no host's name: {} on {}\n",
                                        guid_text(fabric_[port].guid), guid_text(fabric_[leaf].guid));
            else if (placed.insert(lower_case(name)).second)
                hosts_[leaf].insert(name);
        }
    }

    std::set<NodeId> neighbours(NodeId node) const {
        std::set<NodeId> switches;
        for (const PortRef port : fabric_.linked_ports(node))
            if (fabric_.is_trunk(port)) switches.insert(fabric_[port].peer.node);
        return switches;
    }

    unsigned adapters_on(NodeId node) const { return adapters_.contains(node) ? adapters_.at(node) : 0; }

    /// A spine may have a few hosts of its own, such as file servers.
    bool is_leaf(NodeId node) const {
        return adapters_on(node) > 0 && std::ranges::none_of(neighbours(node), [&](NodeId other) {
                   return adapters_on(other) > 2 * adapters_on(node);
               });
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

    std::vector<NodeId> in_order_of_name(const std::set<NodeId>& nodes) const {
        std::vector<NodeId> sorted(nodes.begin(), nodes.end());
        std::ranges::sort(sorted, [&](NodeId a, NodeId b) {
            const int order = strverscmp(fabric_[a].name().c_str(), fabric_[b].name().c_str());
            return order != 0 ? order < 0 : fabric_[a].guid < fabric_[b].guid;
        });
        return sorted;
    }

    /// `lower` is the level below.
    void add_switch(NodeId node, const std::set<NodeId>& lower, bool may_have_switches) {
        const Node& device = fabric_[node];
        Branch branch;
        SortedNames children;
        for (const NodeId other : neighbours(node)) {
            if (!may_have_switches || !lower.contains(other) || !branches_.contains(other)) continue;
            Branch& child = branches_[other];
            children.insert(child.name);
            branch.leaves.insert(child.leaves.begin(), child.leaves.end());
            child.has_parent = true;
        }
        if (hosts_.contains(node)) {
            branch.name =
                write(short_name(device) + (children.empty() ? "" : "-hosts"), device.guid, "Nodes", hosts_[node]);
            branch.leaves.insert(node);
            if (!children.empty()) children.insert(branch.name);
        }
        if (!children.empty()) branch.name = write(short_name(device), device.guid, "Switches", children);
        if (!branch.name.empty()) branches_[node] = std::move(branch);
    }

    void climb() {
        std::set<NodeId> level;
        for (const auto& [node, count] : adapters_)
            if (is_leaf(node)) level.insert(node);
        std::set<NodeId> seen = level;
        std::set<NodeId> lower;
        for (unsigned height = 0; !level.empty(); ++height) {
            std::set<NodeId> upper;
            for (const NodeId node : in_order_of_name(level)) {
                add_switch(node, lower, height < kMostLevels);
                for (const NodeId other : neighbours(node))
                    if (seen.insert(other).second) upper.insert(other);
            }
            lower = std::exchange(level, upper);
        }
        // A job can only span hosts that have a switch above them all.
        SortedNames tops;
        for (const auto& [node, branch] : branches_) {
            if (branch.leaves.size() == hosts_.size()) return;
            if (!branch.has_parent) tops.insert(branch.name);
        }
        if (!tops.empty()) write("fabric", 0, "Switches", tops);
    }

    const Fabric& fabric_;
    std::map<NodeId, unsigned> adapters_;
    std::map<NodeId, SortedNames> hosts_;
    std::map<NodeId, Branch> branches_;
    std::set<std::string> taken_;
    std::string remarks_;
    std::string lines_;
};

}  // namespace

std::string slurm_topology(const Fabric& fabric) { return SlurmTree(fabric).text(); }

}  // namespace weft::control
