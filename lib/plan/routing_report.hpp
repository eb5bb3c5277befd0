#pragma once

#include "events/event.hpp"
#include "routing/host/router.hpp"

namespace weft {

/// What a new routing replaces.
struct Background {
    /// Null if that is not known.
    const routing::Tables* previous = nullptr;
    /// This is the first routing since we became master.
    bool is_takeover = false;
    bool is_foreign = false;
};

/// Tells the operator what routing came of, as far as it is news.
void report_routing(EventSink& events, const routing::Outcome& outcome, const Background& background);
/// `refused` has a bit for each SL that the policy asks for and `tables` do not grant.
void report_refused_sls(EventSink& events, const routing::Tables& tables, std::uint16_t refused);

}  // namespace weft
