#pragma once

#include <map>

#include "model/fabric.hpp"

namespace weft {

namespace routing {
struct Displaced;
}
struct JobRouteRecords;

/// An engine's SL2VL maps, as `routing::Tables` has them.
struct VlMapRecord {
    std::uint32_t class_count = 0;
    /// 16 VLs for each pair of classes.
    Bytes maps;
    /// The class of each port that leads to another switch.
    std::map<Place, std::uint8_t> port_classes;
    bool operator==(const VlMapRecord&) const = default;
};

/// The SLs that paths were given. No device holds them, so they cannot be read back.
struct PathSlRecord {
    std::vector<Guid> switches;
    /// By switch and LID, shared with the routing. A row that is null or too short gives SL 0.
    std::vector<std::shared_ptr<const Bytes>> rows;
    /// Those that were routed.
    std::vector<Lid> lids;
    bool operator==(const PathSlRecord&) const = default;
};

/// What a restart needs to know about the tables on the wire. The tables themselves are read back.
struct RoutingRecord {
    /// Of the configured engines and their options.
    std::uint64_t fingerprint = 0;
    std::string engine;
    std::string explanation;
    /// The engine assigned SLs or brought SL2VL maps.
    bool uses_lanes = false;
    /// Another manager wrote the tables, and we kept them.
    bool is_foreign = false;
    Bytes memo;
    /// Empty if every path has SL 0.
    PathSlRecord path_sls;
    /// Engines before the one that ran, each with the reason.
    std::vector<std::pair<std::string, std::string>> passed_over;
    /// Each switch with its port towards the root. Empty if the tree is not known.
    std::vector<Place> multicast_tree;
    /// These two are as in `routing::Tables`.
    std::uint32_t left_to_host = 0;
    std::shared_ptr<const routing::Displaced> displaced;
    /// Without classes if there are no maps, or they are not known.
    VlMapRecord vl_maps;
    /// The engine offered groups of its own for adaptive routing.
    bool gives_groups = false;
    /// Where the LFTs differ from the engine's for the sake of jobs, or null.
    std::shared_ptr<const JobRouteRecords> job_routes;
    bool operator==(const RoutingRecord&) const = default;
};

}  // namespace weft
