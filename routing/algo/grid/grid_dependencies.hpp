// Dimension order is safe by construction only while no switch is missing. This tells for the other cases.
#pragma once

#include <bitset>

#include "routing/algo/grid/grid_paths.hpp"

namespace weft::routing {

/// The channel dependency graph of one QoS level. Parallel links count as one, with the VLs that all of them have.
class GridDependencies {
public:
    /// Starts with the paths between all switches.
    GridDependencies(const Grid& grid, const Lanes& lanes);

    /// Adds a multicast group of all switches on SL 0.
    void add_broadcast(const InTree& tree);
    /// A switch on a credit loop or a forwarding loop, or WEFT_NONE.
    SwitchId find_loop() const;

private:
    static constexpr unsigned kVls = 4;
    struct Channel {
        SwitchId from;
        Direction direction;
        unsigned vl;
    };

    Channel leave(SwitchId at, unsigned in_dimension, Direction out, unsigned sl) const;
    std::size_t number(const Channel& channel) const;
    void add(const Channel& first, const Channel& second);
    void add_paths_to(SwitchId target);
    void add_flood(const std::vector<std::vector<Direction>>& branches, const Channel& arrival,
                   std::vector<bool>& seen);

    const Grid& grid_;
    const Lanes& lanes_;
    /// By slot.
    std::vector<unsigned> vls_;
    /// By channel, the directions and VLs on which its packets leave the next switch.
    std::vector<std::bitset<2 * kMostDimensions * kVls>> followers_;
};

}  // namespace weft::routing
