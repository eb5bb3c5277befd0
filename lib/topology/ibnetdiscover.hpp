// The text format that ibnetdiscover prints and ibsim reads.
#pragma once

#include "base/text.hpp"
#include "model/fabric.hpp"

namespace weft {

constexpr std::size_t kLargestDump = 128 * kMebibyte;

struct DumpedFabric {
    Fabric fabric;
    /// What was skipped or restored, each with file and line.
    std::vector<std::string> warnings;
};

/// Also reads ibdiagnet's dialect, and the output of `ibnetdiscover -p`. Throws an Error with file, line and cause.
DumpedFabric read_ibnetdiscover(const TextFile& file);

/// The manager's node comes first, where ibsim attaches its clients. Quotes and unprintable bytes in
/// descriptions become `?`.
std::string to_ibnetdiscover(const Fabric& fabric);

}  // namespace weft
