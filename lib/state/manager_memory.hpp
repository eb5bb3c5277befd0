#pragma once

#include "events/event.hpp"
#include "mad/attribute.hpp"
#include "state/store.hpp"

namespace weft {

/// The masters that we have stood by for. One JSON file per local port; trouble with it is only a warning.
class ManagerMemory {
public:
    ManagerMemory(Store& store, EventSink& events, Guid local_port);

    bool contains(Guid port_guid) const;
    void remember(Guid port_guid);
    void forget(Guid port_guid);

private:
    void save();

    Store& store_;
    EventSink& events_;
    std::string name_;
    /// The latest last.
    std::vector<Guid> masters_;
};

}  // namespace weft
