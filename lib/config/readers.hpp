// The file formats. Each reader throws an Error with file, line and cause.
#pragma once

#include "base/text.hpp"
#include "config/assignment.hpp"

namespace weft::config {

/// A dump of every LFT of a large fabric is this big.
constexpr std::size_t kEngineFileLimit = 1024 * kMebibyte;

/// Unknown keys are only warned of, since other managers' files are full of them.
Assignments read_opensm_conf(const TextFile& file, Warnings& warnings);
ForeignLines foreign_lines(const TextFile& opensm_conf);
Assignments read_weft_yaml(const TextFile& file, Warnings& warnings);
/// A GUID starts each line, and the rest of the line is a remark.
std::vector<std::uint64_t> read_guid_list(const TextFile& file);
/// A node GUID and a name on each line.
std::unordered_map<Guid, std::string> read_node_names(const TextFile& file);
/// Why those two would refuse a line that is neither blank nor a comment. Empty if they would not.
std::string flaw_in_guid_list(std::string_view line);
std::string flaw_in_name_map(std::string_view line);
/// These two are null for a file that defines nothing.
std::shared_ptr<const policy::Partitions> read_partitions_conf(const TextFile& file, Warnings& warnings);
std::shared_ptr<const policy::QosPolicy> read_qos_policy(const TextFile& file, Warnings& warnings);
std::vector<policy::PrefixRoute> read_prefix_routes(const TextFile& file);

}  // namespace weft::config
