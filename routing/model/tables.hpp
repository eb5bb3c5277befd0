// A routing: the LFTs, path SLs, VL maps and multicast tree for one Network, with the proof's verdict.
//
// Tables do not change once they are proved, so plans and snapshots share them across threads. Switches and links go
// by their numbers in the Network. Entries are read through `Forwarding`.
#pragma once

#include <map>
#include <memory>

#include "routing/model/forwarding.hpp"
#include "routing/model/network.hpp"

namespace weft::proof {
struct Evidence;
}

namespace weft::routing {

struct Displaced;
struct ProposedGroups;

/// Where the engine gives paths their SLs, the one bit that a QoS policy may add.
constexpr unsigned kUpperLevel = 8;

/// A map that gives this drops the packet.
constexpr unsigned kDroppingVl = 15;

/// Stands for the engine of tables that were found running, and that none of ours would make.
constexpr const char* kAdopted = "adopted";

/// What the proof found in tables whose routes all arrive.
struct Verdict {
    /// A cycle in the unicast and multicast between hosts and routers, in names. Empty if there is none.
    std::string credit_loop;
    /// Whether there is none either with the routes from and to switches and aggregation nodes.
    bool management_is_safe = false;
    /// The most host pairs that are routed over one direction of a link between switches.
    std::uint64_t worst_link_load = 0;
    /// A bit for each SL and VL that some route uses.
    std::uint16_t sls = 0, vls = 0;
    /// A bit for each QoS level that is as safe as level 0: see routing/proof/levels.hpp.
    std::uint16_t levels = 1;
    bool operator==(const Verdict&) const = default;
};

/// A switch and its port towards the root of the multicast tree: a form that outlasts the numbers of a network.
struct Uplink {
    std::uint64_t switch_guid = 0;
    std::uint8_t port = 0;
    bool operator==(const Uplink&) const = default;
};

/// A LID that takes the routes of another.
struct LidAlias {
    std::uint16_t alias = 0;
    std::uint16_t lid = 0;
    auto operator<=>(const LidAlias&) const = default;
};
/// In order of alias.
using LidAliases = std::vector<LidAlias>;

/// What an engine made of a network. The fields mean what they do in `weft_routing`.
struct Tables {
    std::shared_ptr<const Network> network;
    std::vector<Row> lfts;
    /// By switch, or empty if all routes are static. Only `spread` fills it in.
    std::vector<GroupRow> groups;
    /// What the engine has offered for that, or null.
    std::shared_ptr<const ProposedGroups> proposed_groups;
    /// The rows have these LIDs too, although the network does not.
    LidAliases aliases;
    /// Empty if every path has SL 0. A single row may be null for the same reason.
    std::vector<Row> path_sls;
    /// 0 if the engine brings no maps.
    std::uint32_t class_count = 0;
    std::vector<std::uint8_t> port_classes;
    std::vector<weft_vl_map> vl_maps;
    /// One spanning tree in all tables that a Router returns.
    std::vector<std::uint32_t> multicast_parent;
    std::vector<std::uint32_t> roots;
    /// By switch GUID.
    std::map<std::uint64_t, std::string> places;
    std::vector<std::uint8_t> memo;
    std::string engine;
    std::string explanation;
    /// See `weft_routing::leave_to_host`.
    std::uint32_t left_to_host = 0;
    /// What faults have taken from these routes, or null.
    std::shared_ptr<const Displaced> displaced;
    /// Whether the routes were found on a running fabric, and not computed here.
    bool adopted = false;
    Verdict verdict;
    /// The dependency graph and link loads behind the verdict. Set in all tables that a Router returns.
    std::shared_ptr<const proof::Evidence> evidence;

    Forwarding forwarding(std::uint32_t switch_number) const {
        return Forwarding(lfts[switch_number], UINT16_MAX, groups.empty() ? nullptr : groups[switch_number].get());
    }
    /// Whether the routing has no path SLs, no VL maps and no credit loop.
    bool is_plain() const { return path_sls.empty() && class_count == 0 && verdict.credit_loop.empty(); }
    bool uses_lanes() const { return !path_sls.empty() || class_count > 0; }
    std::uint8_t path_sl(std::uint32_t source_switch, std::uint16_t lid) const {
        return path_sls.empty() || !path_sls[source_switch] ? 0 : (*path_sls[source_switch])[lid];
    }
    /// The SL of a path whose policy asks for `wanted`.
    std::uint8_t path_sl(std::uint32_t source_switch, std::uint16_t lid, unsigned wanted) const {
        return path_sl(source_switch, lid) | level(wanted);
    }
    /// Whether a client that names `sl` may have it.
    bool allows_sl(std::uint32_t source_switch, std::uint16_t lid, unsigned sl) const {
        return path_sl(source_switch, lid, sl) == sl;
    }
    /// The SL of a group that asks for `wanted`. They are equal exactly if multicast on `wanted` is proved.
    std::uint8_t multicast_sl(unsigned wanted) const {
        return class_count == 0 ? wanted % WEFT_SLS : base_multicast_sl() | level(wanted);
    }
    std::vector<Uplink> multicast_uplinks() const {
        std::vector<Uplink> uplinks;
        for (const std::uint32_t up : multicast_parent)
            if (up != WEFT_NONE)
                uplinks.push_back({network->switches[network->links[up].from].guid, network->links[up].port});
        return uplinks;
    }
    /// The lowest SL on which the engine's maps let hosts send.
    std::uint8_t base_multicast_sl() const {
        for (unsigned sl = 0; sl < WEFT_SLS && class_count > 0; ++sl)
            if (vl_maps[0].vl[sl] != kDroppingVl) return sl;
        return 0;
    }
    /// Of the SLs that have a bit in `wanted`, those that paths do not get.
    std::uint16_t refused_sls(std::uint16_t wanted) const {
        unsigned refused = 0;
        for (unsigned sl = 0; sl < WEFT_SLS; ++sl)
            if (level(sl) != sl) refused |= 1U << sl;
        return refused & wanted;
    }
    /// The bits of `wanted` that are granted.
    std::uint8_t level(unsigned wanted) const {
        const unsigned bits = wanted & (path_sls.empty() ? WEFT_SLS - 1 : kUpperLevel);
        return (path_sls.empty() && class_count == 0) || (verdict.levels >> bits & 1) ? bits : 0;
    }
};

/// The VL that is programmed on a link with `vls` data VLs where a map asks for `vl`.
constexpr unsigned wrap_vl(unsigned vl, unsigned vls) { return vl == kDroppingVl ? vl : vl % vls; }

}  // namespace weft::routing
