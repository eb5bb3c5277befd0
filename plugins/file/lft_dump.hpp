// Forwarding tables as OpenSM dumps them and as ibroute and dump_fts print them.
#pragma once

#include "base/text.hpp"

namespace weft::routing {

struct DumpedEntry {
    /// Of the port that had the LID, or 0 if the dump does not say.
    std::uint64_t port_guid = 0;
    int line = 0;
    std::uint16_t lid = 0;
    std::uint8_t port = 0;
};

struct DumpedTable {
    std::uint64_t switch_guid = 0;
    std::vector<DumpedEntry> entries;
};

/// In the order of the file. Throws an Error with file, line and cause.
std::vector<DumpedTable> read_lft_dump(const TextFile& file);

}  // namespace weft::routing
