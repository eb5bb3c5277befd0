// State as named runs of bytes, and the patch that turns one such image into another.
//
// A patch is its format, the size of its list of parts, and the length and bytes of a Zstandard frame with that list,
// since a host that comes changes a thousand LFTs alike. The list has the number of parts. Each part has the length of
// its name, the name, its size or 0xffffffff if it is gone, and the length and bytes of a Zstandard frame. The frame
// refers to the old content of the part or, for a new part, to the one before it, so only what is new takes room.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "mad/attribute.hpp"

namespace weft::replication {

constexpr std::size_t kLargestPatch = std::size_t{256} << 20;

/// A part that has not changed is the same pointer. None is null.
using Image = std::map<std::string, std::shared_ptr<const Bytes>>;

Bytes make_patch(const Image& base, const Image& image);
/// Throws an Error with the cause if the patch is cut short, damaged, too large or of a later format.
Image apply_patch(Image base, ByteView patch);

}  // namespace weft::replication
