#include "history/compression.hpp"

#include <zstd.h>

#include <bit>

#include "history/packing.hpp"

namespace weft::history {
namespace {

/// The widest that a decoder takes unasked.
constexpr int kWidestWindow = 27;
constexpr int kNarrowestWindow = 10;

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

Bytes compress(ByteView plain, ByteView earlier) {
    if (plain.size() > kLargestRecord) fail("a record of {} bytes is too large", plain.size());
    ZSTD_CCtx* context = fresh_compressor();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    if (!earlier.empty()) {
        const int window = std::bit_width(plain.size() + earlier.size());
        ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, std::clamp(window, kNarrowestWindow, kWidestWindow));
        ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, 1);
        ZSTD_CCtx_refPrefix(context, earlier.data(), earlier.size());
    }
    Bytes frame(ZSTD_compressBound(plain.size()));
    const std::size_t size = ZSTD_compress2(context, frame.data(), frame.size(), plain.data(), plain.size());
    if (ZSTD_isError(size)) fail("cannot compress a record: {}", ZSTD_getErrorName(size));
    frame.resize(size);
    return frame;
}

Bytes decompress(ByteView frame, ByteView earlier) {
    const auto promised = ZSTD_getFrameContentSize(frame.data(), frame.size());
    if (promised > kLargestRecord) throw Damaged("a record has a bad header");
    ZSTD_DCtx* context = fresh_decompressor();
    if (!earlier.empty()) ZSTD_DCtx_refPrefix(context, earlier.data(), earlier.size());
    Bytes plain(promised);
    const std::size_t size = ZSTD_decompressDCtx(context, plain.data(), plain.size(), frame.data(), frame.size());
    if (size != promised) throw Damaged(fmt::format("a record cannot be unpacked ({})", ZSTD_getErrorName(size)));
    return plain;
}

}  // namespace weft::history
