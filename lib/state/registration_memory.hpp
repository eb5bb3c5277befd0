#pragma once

#include "events/event.hpp"
#include "mad/attribute.hpp"
#include "state/store.hpp"

namespace weft {

/// What clients have registered, as the records that a trusted query returns. Those come from a file or from
/// another manager, so they may be of any length and content.
struct Registrations {
    std::vector<Bytes> aliases;
    std::vector<Bytes> members;
    std::vector<Bytes> services;
    std::vector<Bytes> subscriptions;

    bool operator==(const Registrations&) const = default;
};

/// One JSON file per local port. Trouble with it is only a warning.
class RegistrationMemory {
public:
    struct Recalled {
        Registrations registrations;
        /// They are from a master that was stopped in good order a moment ago, so none is missing.
        bool is_complete = false;
    };

    RegistrationMemory(Store& store, EventSink& events, Guid local_port);

    static std::string file_name(Guid local_port);
    Recalled recall() const;
    void remember(Registrations registrations, bool is_last = false);

private:
    Store& store_;
    EventSink& events_;
    std::string name_;
};

}  // namespace weft
