// How LFTs are read: `Forwarding` says by which port one switch sends a LID, and `walk_route` follows a packet from
// switch to switch. The proof and the simulator have code of their own for both, so that they can find a fault here.
#pragma once

#include <weft/routing.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "routing/model/groups.hpp"

namespace weft::routing {

/// One byte per LID, shared between routings and snapshots until it changes.
using Row = std::shared_ptr<const std::vector<std::uint8_t>>;

/// A view of one switch's LFT. The row and the groups must outlive it.
class Forwarding {
public:
    /// A null row forwards nothing. A switch ignores the entries above `top`, its LinearFDBTop.
    explicit Forwarding(const Row& row, std::uint16_t top = UINT16_MAX, const Groups* groups = nullptr)
        : groups_(groups) {
        if (row) entries_ = std::span(*row).first(std::min<std::size_t>(row->size(), top + 1U));
    }

    /// The static port, or WEFT_NO_PORT if the switch drops the packet.
    std::uint8_t port(std::size_t lid) const { return lid < entries_.size() ? entries_[lid] : WEFT_NO_PORT; }
    /// The other ports that the switch may choose, by load or because the static one has failed. Null if it has none.
    const PortSet* group(std::size_t lid) const {
        return groups_ && port(lid) != WEFT_NO_PORT ? groups_->ports_for(lid) : nullptr;
    }
    /// Whether it chooses among them by load.
    bool spreads(std::size_t lid) const { return group(lid) && (groups_->entry(lid) & kPinned) == 0; }
    /// Whether packets for `lid` can leave by `out`. Unlike `port`, this does not assume that a LID has only one.
    bool sends(std::size_t lid, std::uint8_t out) const {
        return port(lid) == out || (group(lid) && group(lid)->test(out));
    }
    /// No LID from here on is forwarded.
    std::size_t lid_limit() const { return entries_.size(); }
    /// By LID, for those who copy the table.
    std::span<const std::uint8_t> entries() const { return entries_; }

private:
    std::span<const std::uint8_t> entries_;
    const Groups* groups_;
};

/// The last switch of a walk, and its entry for the LID.
struct LastHop {
    std::uint32_t at = WEFT_NONE;
    std::uint8_t port = WEFT_NO_PORT;

    bool delivers_to(const weft_endpoint& to) const { return at == to.attached_to && port == to.port; }
};

/// Follows a packet from the switch `at`. `forwarding_of(switch)` gives an LFT, and `cross(switch, port)` gives the
/// next switch, or WEFT_NONE to end the walk. Returns nothing if it has not ended within `most_switches`.
/// routing/graph/routes.hpp and model/routes.hpp supply the cables of a Graph and of a Fabric.
template <typename ForwardingOf, typename Cross>
std::optional<LastHop> walk_route(std::uint32_t at, std::size_t lid, std::size_t most_switches,
                                  ForwardingOf forwarding_of, Cross cross) {
    for (std::size_t passed = 0; passed < most_switches; ++passed) {
        const std::uint8_t port = forwarding_of(at).port(lid);
        const std::uint32_t next = cross(at, port);
        if (next == WEFT_NONE) return LastHop{at, port};
        at = next;
    }
    return std::nullopt;
}

}  // namespace weft::routing
