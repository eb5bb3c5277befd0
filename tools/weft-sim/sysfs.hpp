// What sysfs and /dev would show on a simulated node, as real files to which the preload redirects.
#pragma once

#include <filesystem>
#include <map>

#include "sim/network.hpp"

namespace weft::sim {

/// The node's ports that have a umad device, by its number.
std::vector<PortRef> umad_ports(const Fabric& fabric, NodeId node);

class Sysfs {
public:
    Sysfs(const Network& network, std::filesystem::path directory);

    /// Rewrites what has changed, and returns the directory that stands for `/` on this node.
    std::filesystem::path refresh(NodeId node);

private:
    const Network& network_;
    std::filesystem::path directory_;
    /// Each file's line, by its path.
    std::map<NodeId, std::map<std::string, std::string>> written_;
    /// A fingerprint of what they were made from.
    std::map<NodeId, std::uint64_t> shown_;
};

}  // namespace weft::sim
