#include "config/option.hpp"

#include <algorithm>
#include <numeric>

#include "base/text.hpp"

namespace weft::config {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            const std::size_t replaced = diagonal + (letter == b[i - 1] ? 0 : 1);
            diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
        }
    }
    return row.back();
}

}  // namespace

const Option* find_option(std::string_view key) {
    std::string wanted = lower_case(key);
    if (wanted == "max_wire_smps_per_device") wanted = "max_smps_per_device";
    if (wanted == "dimn_ports_file") wanted = "port_search_ordering_file";
    const auto table = option_table();
    const auto found = std::ranges::find(table, wanted, &Option::key);
    return found == table.end() ? nullptr : &*found;
}

const Option* similar_option(std::string_view key) {
    const std::string wanted = lower_case(key);
    const Option* best = nullptr;
    std::size_t best_distance = wanted.size() < 6 ? 2 : 3;
    for (const Option& option : option_table())
        for (const std::string_view name : {option.key.c_str(), option.flag.name ? option.flag.name : ""}) {
            if (name.size() < 2 || wanted.size() >= name.size() + best_distance) continue;
            if (const std::size_t distance = edit_distance(wanted, name); distance < best_distance) {
                best = &option;
                best_distance = distance;
            }
        }
    return best;
}

}  // namespace weft::config
