#pragma once

#include <nlohmann/json.hpp>

#include "tools/weftctl/flags.hpp"

namespace weft::ctl {

using Json = nlohmann::ordered_json;

/// The flags of every subcommand that asks a daemon.
inline constexpr std::array kClientFlags{Flag{"json"}, Flag{"guid", 'g', true}, Flag{"socket", 0, true},
                                         Flag{"simulation"}};

/// Sends `request` to the daemon that the flags choose, and prints the result: as JSON, or through `print_text`.
/// Throws an Error if the daemon cannot be reached or refuses.
void ask_and_print(const ParsedArguments& arguments, const Json& request, void (*print_text)(const Json&));

inline std::string text_of(const Json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); }

}  // namespace weft::ctl
