#pragma once

#include <nlohmann/json.hpp>

#include "tools/weftctl/flags.hpp"

namespace weft::ctl {

using Json = nlohmann::ordered_json;

/// The flags of every subcommand that asks a daemon.
inline constexpr std::array kClientFlags{Flag{"json"}, Flag{"guid", 'g', true}, Flag{"socket", 0, true},
                                         Flag{"simulation"}};

std::vector<Flag> client_flags(std::initializer_list<Flag> more);
/// For a subcommand that can also work on `--topology`.
std::vector<Flag> model_flags(std::initializer_list<Flag> more = {});

/// Sends `request` to the daemon that the flags choose. Throws an Error if it cannot be reached or refuses.
Json ask_daemon(const ParsedArguments& arguments, const Json& request);
/// The same, or with `--topology` what a master of that fabric would answer.
Json ask(const ParsedArguments& arguments, const Json& request);
/// For asking one daemon again and again.
ParsedArguments with_socket_found(ParsedArguments arguments);

/// As JSON, or through `print_text`.
void print_result(const ParsedArguments& arguments, const Json& result, void (*print_text)(const Json&));
inline Json ask_and_print(const ParsedArguments& arguments, const Json& request, void (*print_text)(const Json&)) {
    Json result = ask(arguments, request);
    print_result(arguments, result, print_text);
    return result;
}

/// The "name" of the first few of `items`, and a count of the rest.
std::string listed_names(const Json& items, std::size_t most);
inline std::string text_of(const Json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); }

}  // namespace weft::ctl
