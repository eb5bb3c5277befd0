#pragma once

#include "tests/lab/inspection.hpp"
#include "tests/lab/lab.hpp"

namespace weft {

/// Follows what decides a packet's VL: the SLs that hosts have been given, and the switches' SL2VL maps. No device
/// holds path SLs, so they are taken from what a master's SA serves. It serves new ones only after the routes have
/// moved.
class LaneWatch {
public:
    /// What a master has served since it was last asked.
    enum class News { none, same_lanes, new_lanes };

    explicit LaneWatch(const Lab& lab) : lab_(lab) {}

    /// After an SL2VL Set on this switch.
    void note_maps(NodeId node);
    /// Before a check, with the part of the fabric that this master writes to.
    void note_traffic(const ManagerHost& master, const Inspection& inspection);
    News take_news(const ManagerHost& master);
    /// The SL last given out. Hosts that a manager loses sight of keep using it.
    unsigned sl(PortRef from, Lid to) const;

private:
    struct Master {
        std::shared_ptr<const Snapshot> snapshot;
        /// Since that snapshot: the switches of running hosts, and those hosts' LIDs.
        std::set<NodeId> sources;
        std::set<Lid> destinations;
        std::uint64_t map_changes = 0;
        /// A new master serves the tables that it has found before it writes. So its first change ends only with its
        /// second snapshot.
        bool is_first = false;
        bool first_had_new_sls = false;
    };

    /// Returns whether an SL between running hosts changes.
    bool give_out(const routing::Tables& tables, const Master& master);
    bool gains_running_switch(const Master& master, const routing::Tables& tables) const;

    const Lab& lab_;
    std::map<const ManagerHost*, Master> masters_;
    const ManagerHost* last_master_ = nullptr;
    /// By source switch and LID.
    std::vector<Bytes> sls_ = std::vector<Bytes>(lab_.as_built.nodes.size());
    /// By output and input port, four bits for each SL.
    std::map<std::pair<PortRef, std::uint8_t>, std::uint64_t> maps_;
    /// How often a map between two Active ports has changed.
    std::uint64_t map_changes_ = 0;
};

}  // namespace weft
