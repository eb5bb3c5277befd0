// What a seed chooses before anything runs.
#pragma once

#include "tests/lab/lab.hpp"
#include "tests/torture/dice.hpp"

namespace weft::torture {

struct Design {
    const char* topology;
    const char* engine;
    /// The engine may assign SLs or VLs.
    bool uses_lanes = false;
    /// It routes any fabric that hangs together, so no drain has to give way to it.
    bool routes_anything = false;
};

/// How the managers know each other.
enum class Trust { by_history, by_list, by_secret };

/// What the command line asks of every schedule.
struct Wishes {
    /// LFT blocks take effect in random order.
    bool breaks_order = false;
    /// No seed chooses one of the three below by itself.
    bool plain = false;
    bool virtual_ports = false;
    bool adaptive_routing = false;
    bool jobs = false;
};

struct Setting {
    Design design;
    unsigned managers = 1;
    Trust trust = Trust::by_history;
    unsigned lmc = 0;
    /// The managers remember LIDs that lie in several LFT blocks, the highest for hosts that are off at first.
    bool has_sparse_lids = false;
    /// An earlier manager has left tables behind.
    bool has_leftovers = false;
    bool is_lossy = false;
    std::uint64_t m_key = 0;
    unsigned m_key_protection = 0;
    /// `m_key` is a seed, unless it is 0.
    bool has_keys_per_port = false;
    /// What urgent work off the loop takes. Other routing takes longer.
    Duration routing_time{};
    bool has_virtual_ports = false;
    /// Some switches and hosts can do adaptive routing.
    bool is_adaptive = false;
    /// Jobs ask for routes.
    bool has_jobs = false;

    std::string text() const;
};

Setting choose_setting(std::uint64_t seed, const Wishes& wishes, Dice& dice);
Fabric build_fabric(const Setting& setting, Dice& dice);

}  // namespace weft::torture
