#include <fmt/format.h>

#include "config/option.hpp"

namespace weft::config {
namespace {

std::string verdict(const Option& option) {
    const auto with = [](const char* word, std::string_view detail) {
        return fmt::format("{}{}{}", word, detail.empty() ? "" : ": ", detail);
    };
    if (option.value.support == Support::not_implemented) return with("is ignored, with a warning", option.help);
    if (option.value.support == Support::ignored) return with("is ignored", option.help);
    if (option.is_own) return with("is Weft's own", option.help);
    return option.difference.empty() ? "works" : with("differs", option.difference);
}

}  // namespace

std::string compatibility_table() {
    std::string text = "| Key | Flag | In Weft it |\n|---|---|---|\n";
    for (const Option& option : option_table()) {
        const Flag& flag = option.flag;
        text += fmt::format("| `{}` | {}{} | {} |\n", option.key, flag.letter ? fmt::format("`-{}` ", flag.letter) : "",
                            flag.name ? fmt::format("`--{}`", flag.name) : "", verdict(option));
    }
    return text;
}

}  // namespace weft::config
