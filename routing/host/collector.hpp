#pragma once

#include "routing/model/proposed_groups.hpp"
#include "routing/model/tables.hpp"

namespace weft::routing {

/// The host's side of `weft_routing`: takes what one engine produces, and checks that it refers to things that exist.
class Collector {
public:
    explicit Collector(std::shared_ptr<const Network> network);
    Collector(const Collector&) = delete;
    Collector& operator=(const Collector&) = delete;

    weft_routing& abi() { return abi_; }
    const std::string& explanation() const { return tables_.explanation; }
    /// Throws an Error that says what is wrong with the result.
    Tables finish() &&;

private:
    std::uint8_t* path_sls(std::uint32_t source_switch);
    void set_vl_maps(const std::uint8_t* port_classes, const weft_vl_map* maps, std::uint32_t class_count);
    void set_group(std::uint32_t at, std::uint32_t to, const std::uint8_t* ports, std::uint32_t port_count);
    void check_ports() const;
    void check_lanes() const;
    void check_roots() const;
    void check_multicast_tree() const;
    void clear_unused_lids();

    Tables tables_;
    const Network& network_;
    std::vector<std::vector<std::uint8_t>> lfts_;
    std::vector<std::uint8_t*> lft_pointers_;
    /// The row after the last switch's takes writes that were meant for a switch that does not exist.
    std::vector<std::vector<std::uint8_t>> path_sls_;
    ProposedGroups groups_;
    /// A callback cannot throw through C, so its error is kept here.
    std::string misuse_;
    weft_routing abi_{};
};

}  // namespace weft::routing
