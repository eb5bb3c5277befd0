// What a hostile host could still do to the other tenants. docs/hardening.md has settings that leave none of it.
#pragma once

#include <string_view>
#include <vector>

namespace weft {

struct Settings;

/// Both are fixed texts, which show no key.
struct Exposure {
    std::string_view problem;
    std::string_view advice;
};

/// None unless the partitions keep hosts apart.
std::vector<Exposure> exposures_of(const Settings& settings);

}  // namespace weft
