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

    std::string text() const;
};

Setting choose_setting(std::uint64_t seed, Dice& dice);

}  // namespace weft::torture
