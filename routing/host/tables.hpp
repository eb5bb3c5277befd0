#pragma once

#include <memory>

#include "routing/host/network.hpp"

namespace weft::proof {
struct Evidence;
}

namespace weft::routing {

/// One byte per LID, shared between routings and snapshots until it changes.
using Row = std::shared_ptr<const std::vector<std::uint8_t>>;

/// What the proof found in tables whose routes all arrive.
struct Verdict {
    /// A cycle in the traffic between hosts and routers, in names. Empty if there is none.
    std::string credit_loop;
    /// Whether there is none either with the routes from and to switches and aggregation nodes.
    bool management_is_safe = false;
    /// The most host pairs that are routed over one direction of a link between switches.
    std::uint64_t worst_link_load = 0;
    /// A bit for each SL and VL that some route uses.
    std::uint16_t sls = 0, vls = 0;
    bool operator==(const Verdict&) const = default;
};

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
    /// Whether the routes were found on a running fabric, and not computed here.
    bool adopted = false;
    Verdict verdict;
    /// The dependency graph and link loads behind the verdict. Set in all tables that a Router returns.
    std::shared_ptr<const proof::Evidence> evidence;

    /// Whether the routing needs no SLs, no VL maps and no leave to have a credit loop.
    bool is_plain() const { return path_sls.empty() && class_count == 0 && verdict.credit_loop.empty(); }
    std::uint8_t path_sl(std::uint32_t source_switch, std::uint16_t lid) const {
        return path_sls.empty() || !path_sls[source_switch] ? 0 : (*path_sls[source_switch])[lid];
    }
};

/// The VL that is programmed on a link with `vls` data VLs where a map asks for `vl`.
constexpr unsigned wrap_vl(unsigned vl, unsigned vls) { return vl == 15 ? vl : vl % vls; }

}  // namespace weft::routing
