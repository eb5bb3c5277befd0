#pragma once

#include "access/context.hpp"
#include "model/snapshot.hpp"

namespace weft {

/// By port GUID: its GUIDs by slot, the first of which is its own. Empty for a port that has no alias.
using GuidTables = std::map<Guid, std::vector<Guid>>;

/// Writes alias GUIDs to their ports, beside the sweeps and one SMP at a time.
class AliasWriter {
public:
    explicit AliasWriter(SweepContext& context) : context_(context), batch_(context.smps) {}

    void update(GuidTables&& changes);
    /// Also tries again what has failed.
    void follow(std::shared_ptr<const Snapshot> snapshot);
    /// Reads the tables that we have written, and writes again what differs.
    void read_back();
    bool idle() const { return batch_.idle(); }

private:
    struct Slots {
        std::vector<Guid> wanted;
        std::vector<Guid> written;
    };

    void write_next();

    SweepContext& context_;
    std::shared_ptr<const Snapshot> snapshot_;
    std::map<Guid, Slots> ports_;
    std::set<Guid> due_;
    bool is_writing_ = false;
    Batch batch_;
};

}  // namespace weft
