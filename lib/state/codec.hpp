// The one codec of the `weft-*.json` files: a JSON object that starts with its format.
//
// The records are Hardware, KnownHosts, policy::Jobs, ManagerRecords, policy::Partitions, Orders, StoredRegistrations
// and RoutingRecord. Each has one file for each local port. policy::Steering reads the file of the Orders without their
// ledger. HeldLinks and LidMap only travel between managers.
#pragma once

#include "base/text.hpp"
#include "state/shared_state.hpp"

namespace weft {

struct ManagerRecords {
    /// The port GUIDs of the masters that we have stood by for, the latest last.
    std::vector<Guid> former_masters;
    KnownManagers partners;
    StateVersion version;
    /// The state is of another subnet, and stands in only until a manager of this one is met.
    bool is_foreign = false;
};

template <typename Record>
struct Codec {
    static std::string file_name(Guid local_port);
    /// Throws an Error that names the file and the cause.
    static Record decode(const TextFile& file);
    static std::string encode(const Record& record);
};

}  // namespace weft
