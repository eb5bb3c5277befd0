#include "compression/frame.hpp"

#include <zstd.h>

#include <algorithm>
#include <bit>
#include <memory>

#include "base/error.hpp"

namespace weft::compression {
namespace {

/// How far back zstd finds matches unasked.
constexpr std::size_t kUsualReach = std::size_t{128} << 10;
/// The widest that a decoder takes unasked.
constexpr int kWidestWindow = 27;
/// A block has a header of three bytes, and at least one byte to repeat.
constexpr std::size_t kMostExpansion = ZSTD_BLOCKSIZE_MAX / 4;

ZSTD_CCtx* fresh_compressor() {
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    if (!context) throw std::bad_alloc();
    ZSTD_CCtx_reset(context.get(), ZSTD_reset_session_and_parameters);
    return context.get();
}

ZSTD_DCtx* fresh_decompressor() {
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    if (!context) throw std::bad_alloc();
    ZSTD_DCtx_reset(context.get(), ZSTD_reset_session_and_parameters);
    return context.get();
}

}  // namespace

Bytes make_frame(ByteView plain, ByteView earlier) {
    ZSTD_CCtx* context = fresh_compressor();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    const std::size_t reach = plain.size() + earlier.size();
    if (!earlier.empty() && reach > kUsualReach) {
        ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, 1);
        ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, std::min<int>(std::bit_width(reach), kWidestWindow));
    }
    ZSTD_CCtx_refPrefix(context, earlier.data(), earlier.size());
    Bytes frame(ZSTD_compressBound(plain.size()));
    const std::size_t size = ZSTD_compress2(context, frame.data(), frame.size(), plain.data(), plain.size());
    if (ZSTD_isError(size)) fail("cannot compress: {}", ZSTD_getErrorName(size));
    frame.resize(size);
    return frame;
}

Bytes open_frame(ByteView frame, std::size_t most, ByteView earlier) {
    // The checksum is at the end, so the room is taken on the header's word.
    const auto promised = ZSTD_getFrameContentSize(frame.data(), frame.size());
    if (promised > std::min(most, frame.size() * kMostExpansion)) fail("its header is wrong");
    ZSTD_DCtx* context = fresh_decompressor();
    ZSTD_DCtx_refPrefix(context, earlier.data(), earlier.size());
    Bytes plain(promised);
    const std::size_t size = ZSTD_decompressDCtx(context, plain.data(), plain.size(), frame.data(), frame.size());
    if (size != promised) fail("{}", ZSTD_getErrorName(size));
    return plain;
}

}  // namespace weft::compression
