#include "replication/state_image.hpp"

#include "model/hardware.hpp"
#include "policy/jobs.hpp"
#include "replication/packing.hpp"
#include "state/codec.hpp"

namespace weft::replication {
namespace {

constexpr std::string_view kLftPrefix = "lft/";

/// Calls `visit` with the stream, the name and the pointer of each record.
template <typename State, typename Visit>
void visit_records(State& state, Visit visit) {
    visit(Stream::decisions, "jobs", state.jobs);
    visit(Stream::decisions, "managers", state.managers);
    visit(Stream::decisions, "orders", state.orders);
    visit(Stream::decisions, "partitions", state.partitions);
    visit(Stream::records, "clients", state.registrations);
    visit(Stream::records, "hardware", state.hardware);
    visit(Stream::records, "held", state.held);
    visit(Stream::records, "hosts", state.hosts);
    visit(Stream::records, "keys", state.keys);
    visit(Stream::records, "lids-given", state.given_lids);
    visit(Stream::records, "lids-remembered", state.remembered_lids);
    visit(Stream::records, "routing", state.routing);
}

template <typename Record>
std::string encode_record(const Record& record) {
    if constexpr (std::is_same_v<Record, KeyRecords>)
        return encode_key_records(record);
    else
        return Codec<Record>::encode(record);
}

template <typename Record>
void decode_record(const std::string& name, const Bytes& bytes, std::shared_ptr<const Record>& record) {
    const TextFile file{"its part " + name, {bytes.begin(), bytes.end()}};
    if constexpr (std::is_same_v<Record, KeyRecords>)
        record = std::make_shared<const Record>(decode_key_records(file));
    else
        record = std::make_shared<const Record>(Codec<Record>::decode(file));
}

SwitchLfts lfts_in(const Image& image) {
    SwitchLfts lfts;
    for (const auto& [name, row] : image) {
        if (!name.starts_with(kLftPrefix)) continue;
        const auto guid = parse_number(name.substr(kLftPrefix.size()), 16);
        if (!guid || row->size() > kMaxUnicastLid + 1U) fail("its part {} is not an LFT", quote(name));
        lfts.emplace(*guid, row);
    }
    return lfts;
}

}  // namespace

template <typename Record>
void StateEncoder::add(Image& image, const std::string& name, const std::shared_ptr<const Record>& record) {
    if (!record) return;
    Encoded& encoded = cache_[name];
    if (encoded.record != record) {
        const std::string text = encode_record(*record);
        encoded = {record, std::make_shared<const Bytes>(text.begin(), text.end())};
    }
    image.emplace(name, encoded.bytes);
}

Image StateEncoder::encode(const SharedState& state, Stream stream) {
    Image image;
    image["version"] = std::make_shared<const Bytes>(Packer().add(state.version.term).add(state.version.changes).bytes);
    visit_records(state, [&](Stream own, const char* name, const auto& record) {
        if (own == stream) add(image, name, record);
    });
    if (stream == Stream::decisions && state.hardware) {
        // Of the hardware, only the dismissals are decisions.
        const std::string text = encode_record(Hardware{.dismissed = state.hardware->dismissed});
        image.emplace("hardware", std::make_shared<const Bytes>(text.begin(), text.end()));
    }
    if (stream != Stream::records || !state.lfts) return image;
    for (const auto& [guid, row] : *state.lfts) image.emplace(fmt::format("{}{:016x}", kLftPrefix, guid), row);
    return image;
}

Copy Copy::patched(ByteView patch) const {
    Copy next{apply_patch(image, patch), state};
    if (!next.image.contains("version")) fail("it has no version");
    Unpacker version(*next.image.at("version"));
    next.state.version = {version.take<std::uint32_t>(), version.take<std::uint32_t>()};
    visit_records(next.state, [&](Stream, const char* name, auto& record) {
        if (!next.image.contains(name))
            record = nullptr;
        else if (!image.contains(name) || image.at(name) != next.image.at(name))
            decode_record(name, *next.image.at(name), record);
    });
    SwitchLfts lfts = lfts_in(next.image);
    if (!state.lfts || lfts != *state.lfts) next.state.lfts = std::make_shared<const SwitchLfts>(std::move(lfts));
    return next;
}

}  // namespace weft::replication
