#pragma once

#include "routing/model/tables.hpp"

namespace weft::routing {

/// Whether a cable was already back when these tables were found running, and has yet to take its routes back.
bool owes_routes(const Tables& tables);

}  // namespace weft::routing
