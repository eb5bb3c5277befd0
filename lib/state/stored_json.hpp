// What the readers of the `weft-*.json` files share. Each call throws if the file is damaged.
#pragma once

#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace weft {

template <typename Number>
Number stored_number(const nlohmann::json& object, const char* key, std::uint64_t most) {
    const nlohmann::json& value = object.at(key);
    if (!value.is_number_unsigned() || value.get<std::uint64_t>() > most) fail("{} is out of range", key);
    return value.get<Number>();
}

inline const nlohmann::json& stored_list(const nlohmann::json& object, const char* key) {
    if (!object.at(key).is_array()) fail("{} is not a list", key);
    return object.at(key);
}

inline std::uint64_t stored_guid(const nlohmann::json& value) {
    const auto guid = parse_number(value.get<std::string>(), 16);
    if (!guid) fail("{} is not a GUID", quote(value.get<std::string>()));
    return *guid;
}

/// Checks the format, and calls `parse` on the JSON. Any fault becomes an Error that names the file.
template <typename Parse>
auto parse_stored(const TextFile& file, int format, Parse parse) try {
    if (file.text.empty()) fail("it is empty");
    const auto json = nlohmann::json::parse(file.text);
    const auto found = stored_number<int>(json, "format", 0xffff);
    if (found != format) fail("format {} is from a later release", found);
    return parse(json);
} catch (const nlohmann::json::exception& error) {
    fail("{}: {}", file.name, printable(error.what()));
} catch (const Error& error) {
    fail("{}: {}", file.name, error.what());
}

}  // namespace weft
