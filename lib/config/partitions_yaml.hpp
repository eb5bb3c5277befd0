#pragma once

#include <yaml-cpp/yaml.h>

#include "base/text.hpp"
#include "config/assignment.hpp"

namespace weft::config {

/// The value of `partitions` in weft.yaml. Null if it defines none.
std::shared_ptr<const policy::Partitions> read_partitions_yaml(const TextFile& file, const YAML::Node& list,
                                                               Warnings& warnings);

}  // namespace weft::config
