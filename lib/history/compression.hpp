#pragma once

#include "mad/attribute.hpp"

namespace weft::history {

/// No record holds more.
constexpr std::size_t kLargestRecord = std::size_t{1} << 30;

/// A zstd frame with a checksum. It leaves out what `earlier` has, and can be opened only with that.
Bytes compress(ByteView plain, ByteView earlier = {});
/// Throws Damaged.
Bytes decompress(ByteView frame, ByteView earlier = {});

}  // namespace weft::history
