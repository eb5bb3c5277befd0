// What managers say to each other. A request is its `Call`, the caller's port GUID, and the call's own fields. An
// answer is its `Verdict`, and then the call's own fields.
#pragma once

#include "replication/packing.hpp"
#include "state/shared_state.hpp"

namespace weft::replication {

enum class Call : std::uint8_t {
    /// Both ways, a Standing.
    greet = 1,
    /// The stream, and the name of the image that the caller holds. The callee starts to make a patch.
    open,
    /// The stream. The answer has the name of the new image, whether the patch builds on the old one, and its size.
    describe,
    /// The stream and an offset. The answer is filled with bytes of the patch.
    read,
    /// Whether the callee is to keep the subnet whatever the priorities.
    hand_over,
};

enum class Verdict : std::uint8_t { done, not_yet, refused };

inline Packer request_for(Call call, Guid caller) { return Packer().add(static_cast<std::uint8_t>(call)).add(caller); }
inline Packer answer_with(Verdict verdict) { return Packer().add(static_cast<std::uint8_t>(verdict)); }

/// How far one manager has got.
struct Standing {
    StateVersion version;
    /// It is master, and has begun its term.
    bool is_master = false;
    /// Counts the changes to its decisions in this run.
    std::uint32_t serial = 0;
    /// The other side's `serial`, as far as it has those decisions on disk.
    std::uint32_t stored_serial = 0;
    std::uint64_t orders_digest = 0;

    Bytes packed_after(Packer head) const {
        head.add(version.term).add(version.changes).add<std::uint8_t>(is_master);
        return head.add(serial).add(stored_serial).add(orders_digest).bytes;
    }
    static Standing from(Unpacker& fields) {
        return {{fields.take<std::uint32_t>(), fields.take<std::uint32_t>()},
                fields.take<std::uint8_t>() != 0,
                fields.take<std::uint32_t>(),
                fields.take<std::uint32_t>(),
                fields.take<std::uint64_t>()};
    }
    bool operator==(const Standing&) const = default;
};

}  // namespace weft::replication
