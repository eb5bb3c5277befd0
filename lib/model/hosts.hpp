// Hosts as batch systems name them.
#pragma once

#include <set>

#include "model/fabric.hpp"

namespace weft {

/// The end ports that run jobs or route them: no switches and no aggregation nodes.
std::vector<PortRef> host_ports(const Fabric& fabric);

/// The first word of the node's name, which by custom is its host's. Empty if that cannot be a host name, or if the
/// adapter still has its maker's description or is called `localhost`.
std::string host_name(const Node& node);
/// The same for a name that has been remembered.
std::string host_name(const std::string& node_name);

/// The names that tell one machine from all others. A host's adapters differ in the rest of their descriptions, as
/// `mlx5_0` and `mlx5_1` do, so a name that comes twice with the same rest belongs to several machines.
class HostNames {
public:
    explicit HostNames(const Fabric& fabric) : HostNames(fabric, host_ports(fabric)) {}
    /// For the names of these ports alone. They must be all that have those names.
    HostNames(const Fabric& fabric, const std::vector<PortRef>& ports);

    /// Like `host_name`, but empty if several machines share it.
    std::string full(const Node& node) const;
    /// The same without the domain.
    std::string brief(const Node& node) const;
    bool is_shared(std::string_view name) const;

private:
    /// In lower case.
    std::set<std::string> shared_;
};

/// Slurm's notation, such as `node[01-04,7],login1`. Throws an Error if it is malformed or has too many names.
std::vector<std::string> expand_hostlist(std::string_view list);
/// The reverse, in the same order. Only a number at the end of a name goes into a range, as older Slurm reads no other.
std::string compress_hostlist(const std::vector<std::string>& names);

std::string without_domain(const std::string& name);
/// Whether an item of a list stands for a GUID or a LID. A host must not get another's place by taking one for a name.
bool is_guid_or_lid(std::string_view item);

/// The ports of each host of the list, in order of name. An item may also be whatever `find_end_port` takes.
std::vector<std::vector<PortRef>> find_hosts(const Fabric& fabric, std::string_view list);

}  // namespace weft
