// A routing as parts of an Image: what reports show of it. Its LFTs and groups are those that the switches held.
#pragma once

#include "history/image.hpp"
#include "model/fabric.hpp"
#include "routing/model/tables.hpp"

namespace weft::history {

void put_tables(Image& image, const routing::Tables& tables);
/// Throws Malformed. Nothing can be planned or repaired from the result.
std::shared_ptr<const routing::Tables> tables_in(const Image& image, const Fabric& fabric);

}  // namespace weft::history
