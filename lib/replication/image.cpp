#include "replication/image.hpp"

#include "base/text.hpp"
#include "compression/frame.hpp"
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

Part decompress(const std::string& name, ByteView frame, std::size_t size, ByteView reference) try {
    Bytes content = compression::open_frame(frame, size, reference);
    if (content.size() != size) fail("it is cut short");
    return std::make_shared<const Bytes>(std::move(content));
} catch (const Error& error) {
    fail("its part {} is damaged: {}", quote(name), error.what());
}

Part unpack_list(ByteView patch) {
    Unpacker fields(patch);
    const unsigned format = fields.take<std::uint8_t>();
    if (format != kFormat) fail("format {} is from a later release", format);
    const auto size = fields.take<std::uint32_t>();
    if (size > kLargestPatch) fail("it is too large");
    const ByteView frame = fields.run(fields.take<std::uint32_t>());
    if (!fields.rest().empty()) fail("it has bytes after its end");
    return decompress("list", frame, size, {});
}

}  // namespace

Bytes make_patch(const Image& base, const Image& image) {
    Packer parts;
    std::uint32_t count = 0;
    const auto add_head = [&](const std::string& name, std::uint32_t size) {
        parts.add<std::uint8_t>(name.size()).append(Bytes(name.begin(), name.end())).add(size);
        ++count;
    };
    Part previous;
    for (const auto& [name, content] : image) {
        if (base.contains(name) && (base.at(name) == content || *base.at(name) == *content)) continue;
        const Bytes frame = compression::make_frame(*content, reference_for(base, name, previous));
        add_head(name, content->size());
        parts.add<std::uint32_t>(frame.size()).append(frame);
        previous = content;
    }
    for (const auto& [name, content] : base)
        if (!image.contains(name)) add_head(name, kGone);
    const Bytes list = Packer().add(count).append(parts.bytes).bytes;
    const Bytes frame = compression::make_frame(list);
    return Packer().add(kFormat).add<std::uint32_t>(list.size()).add<std::uint32_t>(frame.size()).append(frame).bytes;
}

Image apply_patch(Image base, ByteView patch) {
    const Part list = unpack_list(patch);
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
        previous = decompress(name, frame, size, reference_for(base, name, previous));
        base[name] = previous;
    }
    if (!fields.rest().empty()) fail("it has bytes after its end");
    total = 0;
    for (const auto& [name, content] : base) total += content->size();
    if (total > kLargestImage) fail("it is too large");
    return base;
}

}  // namespace weft::replication
