// Slurm's two files, topology.conf and topology.yaml, for its tree and block plugins.
#include "model/hosts.hpp"
#include "reports/exports.hpp"
#include "reports/slurm_tree.hpp"

namespace weft::control {
namespace {

using HostGroups = std::vector<std::vector<std::string>>;

struct SlurmBlocks {
    HostGroups hosts;
    /// The base size, which no block is below, and its doublings.
    std::vector<std::string> sizes;
};

/// The hosts of each leaf. Slurm joins blocks that are neighbours in the file, so near leaves stay together, and
/// the large groups come first, where a lone leaf cannot shift them.
HostGroups leaves_in_order(const SlurmTree& tree) {
    std::map<std::string, HostGroups> leaves;
    for (const SlurmTree::Switch& each : tree.switches) {
        HostGroups& own = leaves[each.name];
        if (each.is_leaf) {
            own = {each.below};
            continue;
        }
        std::vector<std::string> below = each.below;
        std::ranges::stable_sort(below, std::greater(),
                                 [&](const std::string& name) { return leaves.at(name).size(); });
        for (const std::string& name : below) std::ranges::move(leaves.at(name), std::back_inserter(own));
    }
    return leaves.at(tree.switches.back().name);
}

/// A leaf's last block takes its remainder. Leaves that are too small for a block are joined.
HostGroups cut_into_blocks(const HostGroups& leaves, std::size_t size) {
    HostGroups blocks;
    std::vector<std::string> open;
    for (const std::vector<std::string>& leaf : leaves) {
        for (std::size_t i = 0; i < leaf.size(); ++i) {
            open.push_back(leaf[i]);
            const std::size_t left = leaf.size() - i - 1;
            if (open.size() >= size && (left == 0 || left >= size)) blocks.push_back(std::exchange(open, {}));
        }
    }
    if (blocks.empty()) fail("a block of {} hosts is larger than the fabric, which has {}", size, open.size());
    std::ranges::move(open, std::back_inserter(blocks.back()));
    return blocks;
}

/// With a size of 0, each leaf is a block.
SlurmBlocks slurm_blocks(const SlurmTree& tree, std::size_t size) {
    SlurmBlocks blocks{leaves_in_order(tree)};
    if (size == 0)
        size = std::ranges::min(blocks.hosts, {}, &std::vector<std::string>::size).size();
    else
        blocks.hosts = cut_into_blocks(blocks.hosts, size);
    for (std::size_t joined = 1; joined <= blocks.hosts.size(); joined *= 2)
        blocks.sizes.push_back(std::to_string(joined * size));
    return blocks;
}

std::string tree_conf(const SlurmTree& tree) {
    std::string text;
    for (const auto& [name, below, is_leaf] : tree.switches)
        text += fmt::format("SwitchName={} {}={}\n", name, is_leaf ? "Nodes" : "Switches", compress_hostlist(below));
    return text;
}

std::string block_conf(const SlurmBlocks& blocks) {
    std::string text;
    for (std::size_t i = 0; i < blocks.hosts.size(); ++i)
        text += fmt::format("BlockName=block{} Nodes={}\n", i, compress_hostlist(blocks.hosts[i]));
    return text + fmt::format("BlockSizes={}\n", join(blocks.sizes, ","));
}

/// Names have no quote and no backslash.
std::string tree_yaml(const SlurmTree& tree, bool is_default) {
    std::string text = fmt::format("- topology: tree\n  cluster_default: {}\n  tree:\n    switches:\n", is_default);
    for (const auto& [name, below, is_leaf] : tree.switches)
        text += fmt::format("      - switch: \"{}\"\n        {}: \"{}\"\n", name, is_leaf ? "nodes" : "children",
                            compress_hostlist(below));
    return text;
}

std::string block_yaml(const SlurmBlocks& blocks, bool is_default) {
    std::string text = fmt::format("- topology: block\n  cluster_default: {}\n  block:\n", is_default);
    text += fmt::format("    block_sizes: [{}]\n    blocks:\n", join(blocks.sizes, ", "));
    for (std::size_t i = 0; i < blocks.hosts.size(); ++i)
        text += fmt::format("      - block: block{}\n        nodes: \"{}\"\n", i, compress_hostlist(blocks.hosts[i]));
    return text;
}

}  // namespace

std::string slurm_topology(const Request& request) {
    const std::size_t size = request.count_or("block_size", 0, kMaxUnicastLid);
    const bool is_yaml = request.flag("yaml");
    const bool wants_blocks = request.flag("block") || (size > 0 && !is_yaml);
    const SlurmTree tree = slurm_tree(request.status);
    std::string remarks;
    for (const std::string& remark : tree.remarks) remarks += "# " + remark + '\n';
    if (is_yaml) {
        const std::string both = tree_yaml(tree, !wants_blocks) + block_yaml(slurm_blocks(tree, size), wants_blocks);
        return fmt::format("# Slurm's topology.yaml. Written by weftctl export.\n{}---\n{}", remarks, both);
    }
    return fmt::format(
        "# For TopologyPlugin=topology/{}. Written by weftctl export.\n"
        "# Slurm ignores topology.conf where there is a topology.yaml.\n{}{}",
        wants_blocks ? "block" : "tree", remarks,
        wants_blocks ? block_conf(slurm_blocks(tree, size)) : tree_conf(tree));
}

}  // namespace weft::control
