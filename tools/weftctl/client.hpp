#pragma once

#include <nlohmann/json.hpp>

#include "tools/weftctl/commands.hpp"

namespace weft::ctl {

using Json = nlohmann::ordered_json;

/// Sends `request`, with the times that the flags give, to the daemon that they choose. Throws an Error if it cannot be
/// reached or refuses.
Json ask_daemon(const Options& options, const Json& request);
/// The same, or with `--topology` what a master of that fabric would answer.
Json ask(const Options& options, const Json& request);
/// For asking one daemon again and again.
Options with_socket_found(Options options);

/// As JSON, or through `print_text`.
void print_result(const Options& options, const Json& result, void (*print_text)(const Json&));
inline Json ask_and_print(const Options& options, const Json& request, void (*print_text)(const Json&)) {
    Json result = ask(options, request);
    print_result(options, result, print_text);
    return result;
}

/// In the user's time zone, as --since takes it.
std::string date_of(const Json& seconds);
/// The "name" of the first few of `items`, and a count of the rest.
std::string listed_names(const Json& items, std::size_t most);
inline std::string text_of(const Json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); }

}  // namespace weft::ctl
