#include "config/adaptive_routing.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/values.hpp"

namespace weft::config {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kStaticEngines{{{"ar_updn", "updn"},
                                                                                       {"dfp", "dragonfly"},
                                                                                       {"dfp2", "dragonfly"},
                                                                                       {"kdor-hc", "dor"},
                                                                                       {"pqft", "ftree"},
                                                                                       {"ar_ftree", "ftree"},
                                                                                       {"ar_minhop", "minhop"},
                                                                                       {"ar_dor", "dor"},
                                                                                       {"ar_torus", "torus-2QoS"}}};

/// How the keys start that only NVIDIA's manager has, beside those in the option table.
constexpr std::array<std::string_view, 12> kNvidiaPrefixes{"ar_",     "adv_routing_", "enable_ar_", "shield_",
                                                           "hbf_",    "pfrn_",        "dfp_",       "hm_",
                                                           "sa_etm_", "virt_",        "pgrp_",      "mlnx_"};

bool is_nvidias_engine(const std::string& engine) {
    return std::ranges::any_of(kStaticEngines, [&](const auto& pair) { return pair.first == lower_case(engine); });
}

/// Empty if our engine does what NVIDIA's would.
std::string_view lack_of(std::string_view engine, const Settings& settings) {
    if (engine == "pqft") return "that engine is NVIDIA's";
    if (!settings.adaptive_routing)
        return "adaptive routing is off until adaptive_routing is TRUE, so routes stay static";
    return engine.starts_with("dfp") ? "between a dragonfly's groups, only parallel links are chosen by load" : "";
}

}  // namespace

void replace_adaptive_engines(Settings& settings, const Assignment& origin, Warnings& warnings) {
    for (std::string& engine : settings.routing.engines)
        for (const auto& [adaptive, fixed] : kStaticEngines) {
            if (lower_case(engine) != adaptive) continue;
            engine = fixed;
            if (const std::string_view lack = lack_of(adaptive, settings); !lack.empty())
                warnings.push_back(origin.message(fmt::format("{}; using {} for {}", lack, fixed, adaptive)));
        }
}

bool may_use_adaptive_routing(const Settings& settings, const Assignments& assignments,
                              const ForeignLines& foreign_lines) {
    if (settings.adaptive_routing || settings.ar_mode == 0) return false;
    // An engine that a flag replaces still says how the fabric has been run.
    bool is_for_nvidia = std::ranges::any_of(assignments, [](const Assignment& given) {
        return given.option->is_nvidias || (given.option->key == "routing_engine" &&
                                            std::ranges::any_of(parse_words(given.value), is_nvidias_engine));
    });
    for (const std::string& line : foreign_lines) {
        const std::vector<std::string> words = parse_words(lower_case(line));
        if (words.empty()) continue;
        is_for_nvidia |=
            std::ranges::any_of(kNvidiaPrefixes, [&](auto prefix) { return words[0].starts_with(prefix); });
    }
    return is_for_nvidia;
}

}  // namespace weft::config
