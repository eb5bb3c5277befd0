#pragma once

#include "mad/attribute.hpp"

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

struct StoredRegistrations {
    Registrations registrations;
    /// They are from a master that was stopped in good order a moment ago, so none is missing.
    bool is_complete = false;
};

}  // namespace weft
