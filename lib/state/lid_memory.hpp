#pragma once

#include <set>

#include "events/event.hpp"
#include "model/lids.hpp"
#include "state/store.hpp"

namespace weft {

/// The LID that each port was last given, kept in OpenSM's `guid2lid`. Trouble with the file is only a warning.
class LidMemory {
public:
    LidMemory(const Files& files, Store& store, EventSink& events);
    const std::shared_ptr<const LidMap>& lids() const { return lids_; }
    /// Those of this run.
    const std::shared_ptr<const LidMap>& given() const { return assigned_; }
    void remember(const LidMap& assigned);
    /// The same for LIDs that we have given out ourselves.
    void remember_assignment(const LidMap& assigned) {
        has_assigned_ = true;
        remember(assigned);
    }
    /// For virtual ports that left long ago.
    void forget(const std::vector<Guid>& ports);
    /// In this run.
    bool has_assigned() const { return has_assigned_; }

private:
    void save();

    Store& store_;
    std::shared_ptr<const LidMap> lids_;
    /// The file may have newer records of other ports than we read.
    std::shared_ptr<const LidMap> assigned_ = std::make_shared<const LidMap>();
    /// The LIDs of the records that were forgotten.
    std::set<Lid> freed_;
    bool has_assigned_ = false;
};

}  // namespace weft
