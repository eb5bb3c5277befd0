// Which service level, and which limits, a path query gets.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/end_ports.hpp"
#include "policy/ranges.hpp"

namespace weft::policy {

struct PathQuestion {
    const EndPort* source = nullptr;
    const EndPort* destination = nullptr;
    std::optional<std::uint64_t> service_id;
    std::optional<std::uint16_t> qos_class;
    std::optional<std::uint16_t> pkey;
};

struct QosLevel {
    std::string name;
    std::optional<std::uint8_t> sl;
    std::optional<std::uint8_t> mtu_limit;
    std::optional<std::uint8_t> rate_limit;
    std::optional<std::uint8_t> packet_life;
    /// Ranges without the full bit. Empty for any.
    std::vector<std::pair<std::uint16_t, std::uint16_t>> pkeys;
    /// "qos-policy.conf:12"
    std::string place;
};

/// The union of what its fields name.
struct PortGroup {
    Ranges guids;
    /// Node descriptions and port numbers, in order.
    std::vector<std::pair<std::string, unsigned>> port_names;
    /// Without the full bit.
    Ranges pkeys;
    /// These join `pkeys` once the partitions in force are known.
    std::vector<std::string> partition_names;
    /// A bit for each NodeType.
    unsigned node_types = 0;
    bool has_manager = false;
    std::string place;

    bool contains(const Fabric& fabric, const EndPort& port) const;
};

/// An empty field tests nothing.
struct MatchRule {
    /// Indexes of port groups.
    std::vector<std::size_t> sources;
    std::vector<std::size_t> destinations;
    Ranges qos_classes;
    Ranges service_ids;
    /// Without the full bit.
    Ranges pkeys;
    std::size_t level = 0;
    std::string place;
};

class QosPolicy {
public:
    std::vector<PortGroup> groups;
    std::vector<QosLevel> levels;
    /// The first that matches wins.
    std::vector<MatchRule> rules;
    std::size_t default_level = 0;

    /// Does not allocate. Ports are in the partitions that their `EndPort::pkeys` show.
    const QosLevel& match(const Fabric& fabric, const PathQuestion& question) const;
    /// The first rule that takes all of a partition's paths and tests nothing else, or null.
    const MatchRule* rule_for_partition(std::uint16_t pkey) const;
};

}  // namespace weft::policy
