// The file that `torus_config` names, in the format of OpenSM's torus-2QoS.conf.
#pragma once

#include <array>

#include "base/text.hpp"
#include "routing/algo/grid/grid.hpp"

namespace weft::routing {

constexpr unsigned kTorusFileDimensions = 3;

/// One switch, with the neighbours that tell the directions apart.
struct TorusSeed {
    int line = 0;
    std::uint64_t centre = 0;
    /// By direction. 0 where none is given.
    std::array<std::uint64_t, 2 * kTorusFileDimensions> neighbours{};
    /// By dimension, the steps from the centre to the origin.
    std::array<int, kTorusFileDimensions> datelines{};
};

struct TorusConfig {
    std::string file;
    Shape shape;
    std::vector<TorusSeed> seeds;
    std::vector<unsigned> port_order;

    /// Changes with whatever decides the coordinates.
    std::uint64_t fingerprint() const;
};

/// Nothing if the file has only comments. Throws an Error with the file, line and cause.
std::optional<TorusConfig> parse_torus_config(const TextFile& file);

}  // namespace weft::routing
