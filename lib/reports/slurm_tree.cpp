#include "reports/slurm_tree.hpp"

#include "base/text.hpp"
#include "model/hardware.hpp"
#include "model/hosts.hpp"
#include "model/reachability.hpp"
#include "reports/job_hosts.hpp"

namespace weft::control {
namespace {

using SortedNames = std::set<std::string, NaturalOrder>;

class SlurmTreeBuilder {
public:
    explicit SlurmTreeBuilder(const Status& status) : status_(status), fabric_(status.snapshot->fabric()) {}

    SlurmTree build() {
        place_hosts();
        if (hosts_.empty())
            fail("no adapter carries a host's name; run rdma-ndd on the hosts, or set node_name_map_name");
        std::vector<Group> groups = add_leaves();
        for (unsigned reach = 1; groups.size() > 1; ++reach) groups = merge_alike(groups, reach);
        return std::move(tree_);
    }

private:
    static constexpr std::uint8_t kOutOfReach = 255;

    struct Group {
        std::string name;
        /// By leaf, the fewest hops from one of this group's.
        std::vector<std::uint8_t> distances;
    };

    struct Attachment {
        /// A host belongs to the leaf of the least.
        std::pair<std::string, Guid> adapter;
        std::string host;
        Guid leaf = 0;
    };

    std::vector<Attachment> present_attachments(const HostNames& names) {
        std::vector<Attachment> found;
        for (const PortRef port : host_ports(fabric_)) {
            const Node& node = fabric_[port.node];
            const PortRef peer = fabric_[port].peer;
            if (node.type == NodeType::router || !peer) continue;
            const NodeId leaf = fabric_[peer.node].is_switch() ? peer.node : std::min(peer.node, port.node);
            found.push_back({{node.name(), fabric_[port].guid}, names.brief(node), fabric_[leaf].guid});
        }
        return found;
    }

    void place_hosts() {
        const HostNames names(fabric_);
        std::vector<Attachment> attachments = present_attachments(names);
        std::set<std::string> present;
        for (const Attachment& each : attachments) present.insert(lower_case(each.host));
        SortedNames missing;
        for (const AbsentPort& port : absent_ports(status_)) {
            const std::string host = without_domain(host_name(port.adapter->name));
            const bool has_name = !host.empty() && !is_guid_or_lid(host) && !names.is_shared(host);
            if (port.adapter->type == NodeType::router || !has_name) continue;
            attachments.push_back({{port.adapter->name, port.guid}, host, port.leaf});
            if (!present.contains(lower_case(host))) missing.insert(host);
        }
        std::ranges::sort(attachments, {}, &Attachment::adapter);
        std::set<std::string> placed;
        for (const auto& [adapter, host, leaf] : attachments) {
            if (host.empty())
                tree_.remarks.push_back(fmt::format("Left out, as it carries no host's name: {} on {}",
                                                    guid_text(adapter.second), guid_text(leaf)));
            else if (placed.insert(lower_case(host)).second)
                hosts_[leaf].insert(host);
        }
        if (!missing.empty())
            tree_.remarks.push_back("Missing, and listed where last seen: " +
                                    compress_hostlist({missing.begin(), missing.end()}));
    }

    std::string switch_name(Guid guid) const {
        if (const NodeId node = fabric_.find(guid); node != kNoNode) return fabric_[node].name();
        const bool is_known = status_.hardware && status_.hardware->nodes.contains(guid);
        return is_known ? status_.hardware->nodes.at(guid).name : "";
    }

    /// Managed switches call themselves "MF0;NAME:MODEL/U1", and the boards of a director "MF0;NAME:MODEL/L01/U1".
    static std::string short_name(const std::string& name) {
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

    std::string add(const std::string& wanted, Guid guid, const SortedNames& below, bool is_leaf) {
        tree_.switches.push_back({unique_name(wanted, guid), {below.begin(), below.end()}, is_leaf});
        return tree_.switches.back().name;
    }

    std::vector<std::uint8_t> distances_to_leaves(Guid leaf) const {
        const auto hops =
            distances_from(fabric_, fabric_.find(leaf), [&](PortRef port) { return fabric_.is_trunk(port); });
        std::vector<std::uint8_t> by_leaf;
        by_leaf.reserve(hosts_.size());
        for (const auto& [other, names] : hosts_) {
            const NodeId node = fabric_.find(other);
            const std::uint32_t distance = node == kNoNode ? kUnreachable : hops[node];
            by_leaf.push_back(other == leaf ? 0 : std::min<std::uint32_t>(distance, kOutOfReach));
        }
        return by_leaf;
    }

    std::vector<Group> add_leaves() {
        std::map<std::string, Guid, NaturalOrder> by_first_host;
        for (const auto& [leaf, names] : hosts_) by_first_host[*names.begin()] = leaf;
        std::vector<Group> leaves;
        leaves.reserve(hosts_.size());
        for (const auto& [host, leaf] : by_first_host)
            leaves.push_back({add(short_name(switch_name(leaf)), leaf, hosts_[leaf], true), distances_to_leaves(leaf)});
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
                merged[number].name = add(merged.size() == 1 ? "fabric" : fmt::format("hops{}-{}", reach, number), 0,
                                          parts[number], false);
        return merged;
    }

    const Status& status_;
    const Fabric& fabric_;
    /// By the GUID of their leaf.
    std::map<Guid, SortedNames> hosts_;
    std::set<std::string> taken_;
    SlurmTree tree_;
};

}  // namespace

SlurmTree slurm_tree(const Status& status) { return SlurmTreeBuilder(status).build(); }

}  // namespace weft::control
