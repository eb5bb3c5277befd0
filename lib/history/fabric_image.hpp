// The model as parts of an Image. No M_Key goes in.
#pragma once

#include "history/image.hpp"
#include "model/fabric.hpp"

namespace weft::history {

/// `earlier` is what the image was last given, or null if that is unknown.
void put_fabric(Image& image, const Fabric& fabric, const Fabric* earlier);

struct DecodedFabric {
    const Image& image;
    const Fabric& fabric;
};
/// Throws Malformed. The result must never change, as it shares the ports that are the same in `earlier`.
Fabric fabric_in(const Image& image, const std::optional<DecodedFabric>& earlier = {});

}  // namespace weft::history
