#include "history/image.hpp"

#include <utility>

#include "history/compression.hpp"

namespace weft::history {
namespace {

enum class Edit : std::uint8_t {
    remove = 0,
    replace = 1,
    /// The length stays. Pairs of how many bytes to skip, and the bytes that follow them.
    overwrite = 2,
    /// A zstd frame that refers to the old bytes.
    patch = 3,
};

constexpr std::size_t kSmallestPatched = 4096;
/// Finding a part takes about as long as unpacking so many bytes, and reading a record as the second.
constexpr std::size_t kWorkOfEdit = 256;
constexpr std::size_t kWorkOfRecord = 16384;
/// A run takes about as long as so many bytes for each of its own.
constexpr std::size_t kWorkOfRuns = 8;

Bytes differing_runs(const Bytes& old, const Bytes& fresh) {
    constexpr std::size_t kStride = 64;
    Packer runs;
    std::size_t done = 0;
    for (std::size_t at = 0; at < fresh.size();) {
        if (at + kStride <= fresh.size() && std::equal(&fresh[at], &fresh[at] + kStride, &old[at])) {
            at += kStride;
            continue;
        }
        while (at < fresh.size() && fresh[at] == old[at]) ++at;
        const std::size_t first = at;
        while (at < fresh.size() && fresh[at] != old[at]) ++at;
        if (at == first) break;
        runs.number(first - done);
        runs.sized(ByteView(fresh).subspan(first, at - first));
        done = at;
    }
    return std::move(runs.bytes);
}

void overwrite_runs(Bytes& bytes, ByteView runs) {
    std::size_t at = 0;
    for (Unpacker in(runs); !in.empty();) {
        at += in.number(bytes.size() - at);
        const ByteView run = in.sized();
        expect(run.size() <= bytes.size() - at, "edit");
        std::ranges::copy(run, bytes.data() + at);
        at += run.size();
    }
}

/// Each GUID is given as its distance from the one before, so that like edits of many switches compress well.
void put_edit(Packer& out, Guid& last_guid, PartKey key, Edit edit, ByteView bytes) {
    out.put(key.first, key.second - std::exchange(last_guid, key.second), edit);
    out.sized(bytes);
}

}  // namespace

PartBytes Image::find(Part part, Guid guid) const {
    const auto found = parts_.find({part, guid});
    return found == parts_.end() ? nullptr : found->second;
}

const Bytes& Image::at(Part part, Guid guid) const {
    const auto found = parts_.find({part, guid});
    expect(found != parts_.end(), "reference");
    return *found->second;
}

std::vector<Guid> Image::guids_of(Part part) const {
    std::vector<Guid> guids;
    for (auto each = parts_.lower_bound({part, 0}); each != parts_.end() && each->first.first == part; ++each)
        guids.push_back(each->first.second);
    return guids;
}

bool Image::shares_from(Part first, const Image& other) const {
    return std::equal(parts_.lower_bound({first, 0}), parts_.end(), other.parts_.lower_bound({first, 0}),
                      other.parts_.end());
}

void Image::put(PartKey key, PartBytes bytes) {
    const PartBytes old = find(key.first, key.second);
    if (old == bytes) return;
    if (!old || !bytes || *old != *bytes) note_edit(key, old.get(), bytes.get());
    if (bytes)
        parts_[key] = std::move(bytes);
    else
        parts_.erase(key);
}

void Image::note_edit(PartKey key, const Bytes* old, const Bytes* fresh) {
    has_fabric_edits_ = has_fabric_edits_ || key.first >= Part::node;
    work_ += kWorkOfEdit;
    if (!fresh) return put_edit(edits_, last_guid_, key, Edit::remove, {});
    if (old && old->size() == fresh->size()) {
        const Bytes runs = differing_runs(*old, *fresh);
        if (runs.size() < fresh->size() / 4) {
            work_ += kWorkOfRuns * runs.size();
            return put_edit(edits_, last_guid_, key, Edit::overwrite, runs);
        }
    }
    work_ += fresh->size();
    if (old && old->size() >= kSmallestPatched)
        put_edit(edits_, last_guid_, key, Edit::patch, compress(*fresh, *old));
    else
        put_edit(edits_, last_guid_, key, Edit::replace, *fresh);
}

Bytes Image::take_edits() {
    work_ += kWorkOfRecord;
    has_fabric_edits_ = false;
    last_guid_ = 0;
    return std::exchange(edits_.bytes, {});
}

Bytes Image::whole() const {
    Packer out;
    Guid last_guid = 0;
    for (const auto& [key, bytes] : parts_) put_edit(out, last_guid, key, Edit::replace, *bytes);
    return std::move(out.bytes);
}

/// `apply` makes no part const. A copy of each LFT for each edit would take most of its time.
Bytes& Image::writable(PartKey key) {
    const Bytes& bytes = at(key.first, key.second);
    PartBytes& part = parts_[key];
    if (part.use_count() > 1) part = std::make_shared<Bytes>(bytes);
    return const_cast<Bytes&>(*part);
}

void Image::apply(ByteView edits) {
    work_ += kWorkOfRecord;
    PartKey key;
    for (Unpacker in(edits); !in.empty();) {
        key.first = in.take<Part>();
        key.second += in.number();
        const auto edit = in.take<Edit>();
        const ByteView bytes = in.sized();
        if (edit == Edit::remove) {
            parts_.erase(key);
        } else if (edit == Edit::overwrite) {
            overwrite_runs(writable(key), bytes);
            work_ += kWorkOfRuns * bytes.size();
        } else {
            expect(edit == Edit::replace || edit == Edit::patch, "edit");
            Bytes fresh =
                edit == Edit::patch ? decompress(bytes, at(key.first, key.second)) : Bytes(bytes.begin(), bytes.end());
            work_ += fresh.size();
            parts_[key] = std::make_shared<Bytes>(std::move(fresh));
        }
        work_ += kWorkOfEdit;
        expect(work_ <= 2 * kLargestRecord, "size");
    }
}

}  // namespace weft::history
