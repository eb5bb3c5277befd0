// The file formats. Each reader throws an Error with file, line and cause.
#pragma once

#include "base/text.hpp"
#include "config/assignment.hpp"

namespace weft::config {

/// Unknown keys are only warned of, since other managers' files are full of them.
Assignments read_opensm_conf(const TextFile& file, Warnings& warnings);
ForeignLines foreign_lines(const TextFile& opensm_conf);
Assignments read_weft_yaml(const TextFile& file, Warnings& warnings);
/// A GUID starts each line, and the rest of the line is a remark.
std::vector<std::uint64_t> read_guid_list(const TextFile& file);
/// A node GUID and a name on each line.
std::unordered_map<Guid, std::string> read_node_names(const TextFile& file);
/// These two are null for a file that defines nothing.
std::shared_ptr<const policy::Partitions> read_partitions_conf(const TextFile& file, Warnings& warnings);
std::shared_ptr<const policy::QosPolicy> read_qos_policy(const TextFile& file, Warnings& warnings);
std::vector<policy::PrefixRoute> read_prefix_routes(const TextFile& file);

}  // namespace weft::config
