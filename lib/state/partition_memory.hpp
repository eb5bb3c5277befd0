#pragma once

#include <memory>

#include "base/log.hpp"
#include "policy/partitions.hpp"
#include "state/store.hpp"

namespace weft {

/// Keeps the partitions in force, so that a file that is lost or emptied does not open the fabric up.
class PartitionMemory {
public:
    PartitionMemory(Store& store, Log& log, Guid local_port);

    /// The partitions to use, given the configured ones, which are null if nothing defines any. Never null.
    /// Throws if it needs the stored ones and cannot read them.
    std::shared_ptr<const policy::Partitions> choose(const std::shared_ptr<const policy::Partitions>& configured);
    /// The settings with these configured partitions have been adopted.
    void remember(const std::shared_ptr<const policy::Partitions>& configured);

private:
    Store& store_;
    Log& log_;
    std::string name_;
    /// Null while there is no policy.
    std::shared_ptr<const policy::Partitions> in_force_;
    /// Why the stored partitions cannot be read, or empty.
    std::string damage_;
    bool unsaved_ = false;
};

}  // namespace weft
