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

}  // namespace

void replace_adaptive_engines(std::vector<std::string>& engines, const Assignment& origin, Warnings& warnings) {
    for (std::string& engine : engines)
        for (const auto& [adaptive, fixed] : kStaticEngines) {
            if (lower_case(engine) != adaptive) continue;
            warnings.push_back(origin.message(
                fmt::format("{}; using {} for {}",
                            adaptive == "pqft" ? "that engine is NVIDIA's" : "adaptive routing is not implemented",
                            fixed, adaptive)));
            engine = fixed;
        }
}

bool may_use_adaptive_routing(const Assignments& assignments, const ForeignLines& foreign_lines) {
    // An engine that a flag replaces still says how the fabric has been run.
    bool is_for_nvidia = std::ranges::any_of(assignments, [](const Assignment& given) {
        return given.option->is_nvidias || (given.option->key == "routing_engine" &&
                                            std::ranges::any_of(parse_words(given.value), is_nvidias_engine));
    });
    bool is_off = false;
    for (const std::string& line : foreign_lines) {
        const std::vector<std::string> words = parse_words(lower_case(line));
        if (words.empty()) continue;
        is_for_nvidia |=
            std::ranges::any_of(kNvidiaPrefixes, [&](auto prefix) { return words[0].starts_with(prefix); });
        if (words[0] == "ar_mode") is_off = words.size() > 1 && parse_number(words[1]) == 0;
    }
    return is_for_nvidia && !is_off;
}

}  // namespace weft::config
