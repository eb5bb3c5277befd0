#pragma once

#include "config/settings.hpp"
#include "model/snapshot.hpp"
#include "plan/multicast.hpp"
#include "state/registrations.hpp"

namespace weft {

/// What the dump files show. Nothing in it changes, and a part is null while a master does not have it.
struct Records {
    std::shared_ptr<const Settings> settings;
    std::shared_ptr<const Snapshot> snapshot;
    std::shared_ptr<const MulticastTables> multicast_tables;
    std::shared_ptr<const Registrations> registrations;

    bool operator==(const Records&) const = default;
};

}  // namespace weft
