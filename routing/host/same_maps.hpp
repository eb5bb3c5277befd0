// Whether two routings give a packet the same VLs.
#pragma once

#include "routing/model/tables.hpp"
#include "routing/proof/wiring.hpp"

namespace weft::routing {

inline bool has_same_vl_maps(const Tables& first, const Tables& second) {
    const auto is_same = [](const weft_vl_map& a, const weft_vl_map& b) { return std::ranges::equal(a.vl, b.vl); };
    return std::ranges::equal(first.vl_maps, second.vl_maps, is_same);
}

/// For tables with the same maps, on the links that both have. `change` leads from `earlier` to `later`.
inline bool has_same_port_classes(const Tables& earlier, const Tables& later, const proof::Renumbering& change) {
    for (std::size_t link = 0; link < earlier.port_classes.size(); ++link)
        if (change.links[link] != WEFT_NONE && earlier.port_classes[link] != later.port_classes[change.links[link]])
            return false;
    return true;
}

/// For tables of one network, on the paths from these switches.
template <typename Switches>
bool has_same_path_sls(const Tables& first, const Tables& second, const Switches& sources) {
    for (const std::uint32_t source : sources)
        for (const weft_endpoint& to : second.network->endpoints)
            if (first.path_sl(source, to.lid) != second.path_sl(source, to.lid)) return false;
    return true;
}

}  // namespace weft::routing
