// The one codec of the `weft-*.json` files: a JSON object that starts with its format.
//
// The records are KnownHosts, FormerMasters, policy::Partitions, policy::Steering, StoredRegistrations and
// RoutingRecord. Each has one file for each local port.
#pragma once

#include "base/text.hpp"
#include "model/known_hosts.hpp"
#include "policy/steering.hpp"
#include "state/registrations.hpp"
#include "state/routing_record.hpp"

namespace weft {

/// The port GUIDs of the masters that we have stood by for, the latest last.
struct FormerMasters {
    std::vector<Guid> guids;
};

template <typename Record>
struct Codec {
    static std::string file_name(Guid local_port);
    /// Throws an Error that names the file and the cause.
    static Record decode(const TextFile& file);
    static std::string encode(const Record& record);
};

}  // namespace weft
