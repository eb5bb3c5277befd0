// zstd frames with a checksum, for the history and for copies of the state.
#pragma once

#include "mad/attribute.hpp"

namespace weft::compression {

/// The frame leaves out what `earlier` has, and can be opened only with that.
Bytes make_frame(ByteView plain, ByteView earlier = {});
/// Throws an Error with the cause if the frame is damaged, or holds more than `most` bytes.
Bytes open_frame(ByteView frame, std::size_t most, ByteView earlier = {});

}  // namespace weft::compression
