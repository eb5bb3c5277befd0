#include "replication/image.hpp"

#include <zstd.h>

#include <bit>

#include "base/text.hpp"
#include "replication/channel.hpp"
#include "replication/packing.hpp"

namespace weft::replication {
namespace {

constexpr std::uint32_t kGone = UINT32_MAX;
/// As for a stored file.
constexpr std::size_t kLargestPart = 64 * kMebibyte;
constexpr std::size_t kLargestImage = 1024 * kMebibyte;
constexpr std::size_t kMostParts = 65536;

using Part = std::shared_ptr<const Bytes>;

ByteView reference_for(const Image& base, const std::string& name, const Part& previous) {
    if (base.contains(name)) return *base.at(name);
    return previous ? ByteView(*previous) : ByteView();
}

Bytes compress(ZSTD_CCtx* context, ByteView content, ByteView reference) {
    constexpr std::size_t kUsualReach = std::size_t{128} << 10;
    constexpr int kWidestWindow = 27;
    const std::size_t reach = content.size() + reference.size();
    const bool is_long = reach > kUsualReach;
    ZSTD_CCtx_reset(context, ZSTD_reset_session_and_parameters);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    if (is_long) {
        ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, 1);
        ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, std::min<int>(std::bit_width(reach), kWidestWindow));
    }
    ZSTD_CCtx_refPrefix(context, reference.data(), reference.size());
    Bytes frame(ZSTD_compressBound(content.size()));
    const std::size_t size = ZSTD_compress2(context, frame.data(), frame.size(), content.data(), content.size());
    if (ZSTD_isError(size)) fail("cannot compress: {}", ZSTD_getErrorName(size));
    frame.resize(size);
    return frame;
}

Part decompress(ZSTD_DCtx* context, const std::string& name, ByteView frame, std::size_t size, ByteView reference) {
    if (ZSTD_getFrameContentSize(frame.data(), frame.size()) != size) fail("its part {} is damaged", quote(name));
    Bytes content(size);
    ZSTD_DCtx_refPrefix(context, reference.data(), reference.size());
    const std::size_t result = ZSTD_decompressDCtx(context, content.data(), size, frame.data(), frame.size());
    if (result != size) fail("its part {} is damaged: {}", quote(name), ZSTD_getErrorName(result));
    return std::make_shared<const Bytes>(std::move(content));
}

Part unpack_list(ZSTD_DCtx* context, ByteView patch) {
    Unpacker fields(patch);
    const unsigned format = fields.take<std::uint8_t>();
    if (format != kFormat) fail("format {} is from a later release", format);
    const auto size = fields.take<std::uint32_t>();
    if (size > kLargestPatch) fail("it is too large");
    const ByteView frame = fields.run(fields.take<std::uint32_t>());
    if (!fields.rest().empty()) fail("it has bytes after its end");
    return decompress(context, "list", frame, size, {});
}

}  // namespace

Bytes make_patch(const Image& base, const Image& image) {
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    Packer parts;
    std::uint32_t count = 0;
    const auto add_head = [&](const std::string& name, std::uint32_t size) {
        parts.add<std::uint8_t>(name.size()).append(Bytes(name.begin(), name.end())).add(size);
        ++count;
    };
    Part previous;
    for (const auto& [name, content] : image) {
        if (base.contains(name) && (base.at(name) == content || *base.at(name) == *content)) continue;
        const Bytes frame = compress(context.get(), *content, reference_for(base, name, previous));
        add_head(name, content->size());
        parts.add<std::uint32_t>(frame.size()).append(frame);
        previous = content;
    }
    for (const auto& [name, content] : base)
        if (!image.contains(name)) add_head(name, kGone);
    const Bytes list = Packer().add(count).append(parts.bytes).bytes;
    const Bytes frame = compress(context.get(), list, {});
    return Packer().add(kFormat).add<std::uint32_t>(list.size()).add<std::uint32_t>(frame.size()).append(frame).bytes;
}

Image apply_patch(Image base, ByteView patch) {
    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    const Part list = unpack_list(context.get(), patch);
    Unpacker fields(*list);
    std::size_t total = 0;
    Part previous;
    for (auto left = fields.take<std::uint32_t>(); left > 0; --left) {
        const ByteView letters = fields.run(fields.take<std::uint8_t>());
        const std::string name(letters.begin(), letters.end());
        const auto size = fields.take<std::uint32_t>();
        if (size == kGone) {
            base.erase(name);
            continue;
        }
        total += size;
        if (size > kLargestPart || total > kLargestImage || base.size() > kMostParts) fail("it is too large");
        const ByteView frame = fields.run(fields.take<std::uint32_t>());
        previous = decompress(context.get(), name, frame, size, reference_for(base, name, previous));
        base[name] = previous;
    }
    if (!fields.rest().empty()) fail("it has bytes after its end");
    total = 0;
    for (const auto& [name, content] : base) total += content->size();
    if (total > kLargestImage) fail("it is too large");
    return base;
}

}  // namespace weft::replication
