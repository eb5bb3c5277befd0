// The merged settings as a file that gives them back.
#pragma once

#include "config/configuration.hpp"

namespace weft::config {

/// Keys that Weft does not act on keep the values that they were given. Throws an Error if the format cannot hold a
/// value.
std::string as_opensm_conf(const Given& given);
std::string as_weft_yaml(const Given& given);
/// In the format that the name asks for. A new file is for its owner alone, since it holds keys.
void write_configuration(const Given& given, const std::string& path);

/// `key value` for each key that works, without the secret ones.
std::string public_settings(const Settings& settings);

}  // namespace weft::config
