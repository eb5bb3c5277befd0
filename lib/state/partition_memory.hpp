#pragma once

#include <memory>

#include "events/event.hpp"
#include "policy/partitions.hpp"
#include "state/store.hpp"

namespace weft {

constexpr std::string_view kHowToDropPartitions =
    "to drop them, put 'Default=0x7fff, ipoib : ALL=full;' into the partition file and reload or restart";

/// Keeps the partitions in force, so that a file that is lost or emptied does not open the fabric up.
class PartitionMemory {
public:
    PartitionMemory(Store& store, EventSink& events, Guid local_port);

    /// The partitions to use, given the configured ones, which are null if nothing defines any. Never null.
    /// Throws if it needs the stored ones and cannot read them.
    std::shared_ptr<const policy::Partitions> choose(const std::shared_ptr<const policy::Partitions>& configured);
    /// These partitions, configured or adopted, are now in force. Null changes nothing.
    void remember(const std::shared_ptr<const policy::Partitions>& configured);
    /// Null while there is no policy.
    const std::shared_ptr<const policy::Partitions>& in_force() const { return in_force_; }

private:
    Store& store_;
    EventSink& events_;
    std::string name_;
    std::shared_ptr<const policy::Partitions> in_force_;
    /// Why the stored partitions cannot be read, or empty.
    std::string damage_;
    bool unsaved_ = false;
};

}  // namespace weft
