#include "routing/proof/levels.hpp"

#include <array>
#include <map>

#include "routing/proof/lane_walk.hpp"

namespace weft::proof {
namespace {

/// For each kind of link, the VL of level 0 that each VL in use stands for.
class VlFolding {
public:
    VlFolding(const routing::Tables& tables, std::uint16_t sls) : tables_(&tables), sls_(sls) {
        for (std::size_t link = 0; link < tables.network->links.size(); ++link)
            stands_for_[{tables.port_classes[link], tables.network->links[link].vls}].fill(kUnused);
        add(0);
    }

    /// Returns false, and is then of no more use, if the level is dropped somewhere or does not fold.
    bool add(unsigned level) {
        for (unsigned sl = 0; sl < WEFT_SLS; ++sl)
            for (unsigned in = 0; in < tables_->class_count; ++in)
                if ((sls_ >> sl & 1) && !add(in, sl, sl | level)) return false;
        return true;
    }

    /// Whether the maps keep the upper SLs off the VLs of the lower ones, between switches.
    bool has_upper_level() const {
        for (const auto& [kind, unused] : stands_for_) {
            std::array<unsigned, 2> vls{};
            for (unsigned in = 0; in < tables_->class_count; ++in)
                for (unsigned sl = 0; sl < WEFT_SLS; ++sl)
                    vls[sl / routing::kUpperLevel] |= 1U << vl(in, kind.first, sl);
            if (vls[0] & vls[1] & ~(1U << kDroppingVl)) return false;
        }
        return true;
    }

private:
    static constexpr std::uint8_t kUnused = 0xff;

    unsigned vl(unsigned in, unsigned out, unsigned sl) const {
        return tables_->vl_maps[in * tables_->class_count + out].vl[sl];
    }

    /// Where the maps drop the proved SL, the proof has shown that no packet passes.
    bool add(unsigned in, unsigned proved_sl, unsigned sl) {
        if (vl(in, 0, sl) == kDroppingVl && vl(in, 0, proved_sl) != kDroppingVl) return false;
        for (auto& [kind, stands_for] : stands_for_) {
            const auto [out, vls] = kind;
            const unsigned proved = routing::wrap_vl(vl(in, out, proved_sl), vls);
            const unsigned taken = routing::wrap_vl(vl(in, out, sl), vls);
            if (proved == kDroppingVl) continue;
            if (taken == kDroppingVl || (stands_for[taken] != kUnused && stands_for[taken] != proved)) return false;
            stands_for[taken] = proved;
        }
        return true;
    }

    const routing::Tables* tables_;
    std::uint16_t sls_;
    /// By a link's port class and number of VLs.
    std::map<std::pair<unsigned, unsigned>, std::array<std::uint8_t, WEFT_SLS>> stands_for_;
};

}  // namespace

std::uint16_t find_safe_levels(const routing::Tables& tables, std::uint16_t sls) {
    if (tables.class_count == 0) return tables.path_sls.empty() ? 0xffff : 1;
    sls |= 1U << tables.base_multicast_sl();
    VlFolding folding(tables, sls);
    if (!tables.path_sls.empty()) {
        const bool has_upper = sls >> routing::kUpperLevel == 0 && folding.has_upper_level();
        return has_upper && folding.add(routing::kUpperLevel) ? 1 | 1U << routing::kUpperLevel : 1;
    }
    std::uint16_t levels = 1;
    for (unsigned level = 1; level < WEFT_SLS; ++level) {
        VlFolding trial = folding;
        if (!trial.add(level)) continue;
        folding = std::move(trial);
        levels |= 1U << level;
    }
    return levels;
}

}  // namespace weft::proof
