#pragma once

#include "policy/qos_policy.hpp"
#include "sa/query.hpp"

namespace weft::sa {

using PathRecord = std::array<std::uint8_t, path_record::kSize>;

struct PathEnd {
    const EndPort* port = nullptr;
    /// 0: any of the port's LIDs.
    Lid lid = 0;
    /// What the record shows: the port's own GID, an alias, or an address behind a router.
    Gid gid;
};

/// Makes PathRecords. Nothing is stored per pair of ports: each follows the programmed tables.
class PathFinder {
public:
    /// The query has the layout of a PathRecord.
    explicit PathFinder(const Query& query) : query_(query), snapshot_(query.snapshot()), fabric_(query.fabric()) {}

    /// The status that the query's constraints deserve.
    std::uint16_t validate() const;
    /// Pairs of LIDs with equal offsets come first: they are the ones that the engine spread apart.
    void add_paths(const PathEnd& source, const PathEnd& destination, std::size_t most, Answer& answer) const;

private:
    /// What the policy says about a pair of ports.
    struct PathPolicy {
        std::uint16_t pkey = 0;
        unsigned sl = 0;
        /// Null without a QoS policy.
        const policy::QosLevel* level = nullptr;
    };

    std::optional<PathPolicy> policy_for(const EndPort& source, const EndPort& destination) const;
    std::optional<PathRecord> make_record(const PathEnd& source, const PathEnd& destination,
                                          const PathPolicy& path_policy) const;
    bool choose_sl(PathRecord& record, const Path& path, const PathPolicy& path_policy) const;
    bool choose_rate(PathRecord& record, unsigned mbps, unsigned newest_code) const;
    bool choose(PathRecord& record, const Selected& field, unsigned offered, unsigned least) const;
    bool is_tavor(PortRef port) const;

    const Query& query_;
    const Snapshot& snapshot_;
    const Fabric& fabric_;
};

}  // namespace weft::sa
