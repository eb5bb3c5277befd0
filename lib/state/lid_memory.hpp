#pragma once

#include "base/log.hpp"
#include "fabric/lids.hpp"
#include "state/store.hpp"

namespace weft {

/// The LID that each port was last given, kept in OpenSM's `guid2lid`. Trouble with the file is only a warning.
class LidMemory {
public:
    LidMemory(Store& store, Log& log);
    const LidMap& lids() const { return lids_; }
    void remember(const LidMap& assigned);

private:
    Store& store_;
    Log& log_;
    LidMap lids_;
    bool unsaved_ = false;
};

}  // namespace weft
