#pragma once

#include <memory>

#include "routing/host/network.hpp"

namespace weft::routing {

/// One byte per LID, shared between routings and snapshots until it changes.
using Row = std::shared_ptr<const std::vector<std::uint8_t>>;

/// What an engine made of a network. The fields mean what they do in `weft_routing`.
struct Tables {
    std::shared_ptr<const Network> network;
    std::vector<Row> lfts;
    /// Empty if every path has SL 0. A single row may be null for the same reason.
    std::vector<Row> path_sls;
    /// 0 if the engine brings no maps.
    std::uint32_t class_count = 0;
    std::vector<std::uint8_t> port_classes;
    std::vector<weft_vl_map> vl_maps;
    std::vector<std::uint32_t> multicast_parent;
    std::vector<std::uint32_t> roots;
    std::vector<std::uint8_t> memo;
    std::string engine;
    std::string explanation;

    std::uint8_t path_sl(std::uint32_t source_switch, std::uint16_t lid) const {
        return path_sls.empty() || !path_sls[source_switch] ? 0 : (*path_sls[source_switch])[lid];
    }
};

/// The VL that is programmed on a link with `vls` data VLs where a map asks for `vl`.
constexpr unsigned wrap_vl(unsigned vl, unsigned vls) { return vl == 15 ? vl : vl % vls; }

}  // namespace weft::routing
