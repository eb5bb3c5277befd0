#include "routing/host/owed_routes.hpp"

#include "routing/proof/proof.hpp"
#include "routing/repair/change.hpp"

namespace weft::routing {

bool owes_routes(const Tables& tables) {
    return tables.adopted && tables.displaced && repair::Change(tables, tables.evidence->wiring).has_returned_links;
}

}  // namespace weft::routing
