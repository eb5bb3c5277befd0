#include "history/compression.hpp"

#include "compression/frame.hpp"
#include "history/packing.hpp"

namespace weft::history {

Bytes compress(ByteView plain, ByteView earlier) {
    if (plain.size() > kLargestRecord) fail("a record of {} bytes is too large", plain.size());
    return compression::make_frame(plain, earlier);
}

Bytes decompress(ByteView frame, ByteView earlier) try {
    return compression::open_frame(frame, kLargestRecord, earlier);
} catch (const Error& error) {
    throw Damaged(fmt::format("a record cannot be unpacked ({})", error.what()));
}

}  // namespace weft::history
