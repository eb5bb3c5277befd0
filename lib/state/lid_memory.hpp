#pragma once

#include "events/event.hpp"
#include "model/lids.hpp"
#include "state/store.hpp"

namespace weft {

/// The LID that each port was last given, kept in OpenSM's `guid2lid`. Trouble with the file is only a warning.
class LidMemory {
public:
    LidMemory(Store& store, EventSink& events);
    const LidMap& lids() const { return lids_; }
    void remember(const LidMap& assigned);

private:
    Store& store_;
    EventSink& events_;
    LidMap lids_;
    bool unsaved_ = false;
};

}  // namespace weft
