// What the handlers of the SA's attributes share.
#pragma once

#include "config/settings.hpp"
#include "mad/sa.hpp"
#include "plan/snapshot.hpp"

namespace weft::sa {

/// Everything that answers are made from.
struct View {
    std::shared_ptr<const Snapshot> snapshot;
    std::shared_ptr<const Settings> settings;
};

struct Query {
    const Snapshot& snapshot;
    const Settings& settings;
    /// The record in the request, padded to a full MAD.
    ByteView record;
    std::uint64_t mask;
    std::uint32_t modifier;
    bool wants_table;
    bool trusted;

    bool has(const Component& component) const { return (mask & component.mask()) != 0; }
    std::uint64_t operator[](const Component& component) const { return component.read(record); }
    /// Compares the components in `mask`. `widths` gives the bits of each component, which follow each other.
    bool matches(ByteView candidate, std::span<const std::uint16_t> widths, std::uint64_t compared) const;
};

/// The records of a reply, laid out as they go on the wire, behind room for the header.
class Answer {
public:
    static constexpr std::size_t kLargestTable = std::size_t{32} << 20;

    explicit Answer(std::size_t record_size) : stride_((record_size + 7) / 8 * 8) {}

    /// Past the limit, the answer becomes "no resources".
    void add(ByteView record);
    Answer refuse(std::uint16_t reason) &&;
    std::size_t count() const { return (bytes_.size() - kSaHeaderSize) / stride_; }
    std::size_t capacity() const { return kLargestTable / stride_; }
    Bytes into_reply(const Mad& request) &&;

private:
    std::size_t stride_;
    std::uint16_t status_ = status::kOk;
    Bytes bytes_ = Bytes(kSaHeaderSize);
};

/// The request sent back with a status.
Bytes error_reply(Mad request, std::uint16_t status);

Answer class_port_info(const Query& query);
Answer node_records(const Query& query);
Answer port_info_records(const Query& query);
Answer path_records(const Query& query);

}  // namespace weft::sa
