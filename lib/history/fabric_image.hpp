// The model as parts of an Image. No M_Key goes in.
#pragma once

#include "history/image.hpp"
#include "model/fabric.hpp"

namespace weft::history {

/// `earlier` is what the image was last given, or null if that is unknown.
void put_fabric(Image& image, const Fabric& fabric, const Fabric* earlier);
/// Throws Malformed.
Fabric fabric_in(const Image& image);

}  // namespace weft::history
