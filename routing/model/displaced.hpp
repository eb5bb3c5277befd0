// What faults have taken from a routing, so that a cable, switch or port that returns can have it back.
//
// The routes that the tables would have without their faults are called home routes. Only the entries in which they
// differ are kept. They may come from a file, and are only proposals: whatever is restored is proved again.
#pragma once

#include "routing/model/tables.hpp"

namespace weft::routing {

constexpr std::uint8_t kUnknownClass = 255;

/// One direction of a cable that has gone, or has become slower.
struct LostLink {
    /// The GUID of a switch, and its port.
    std::uint64_t from = 0;
    std::uint8_t port = 0;
    /// 0 if it went while no manager was running. Any cable on that port then counts as the same.
    std::uint64_t to = 0;
    std::uint8_t peer_port = 0;
    std::uint32_t mbps = 0;
    std::uint8_t vls = 0;
    std::uint8_t port_class = kUnknownClass;

    auto operator<=>(const LostLink&) const = default;
};

struct Displaced {
    /// Beyond this, those of absent switches and ports are forgotten first.
    static constexpr std::size_t kMostEntries = 2'000'000;

    struct Switch {
        std::uint64_t guid = 0;
        std::uint32_t port_count = 0;

        bool operator==(const Switch&) const = default;
    };
    struct Entry {
        std::uint16_t lid = 0;
        /// An index into `switches`.
        std::uint16_t at = 0;
        std::uint8_t port = 0;
        /// Of the path from that switch.
        std::uint8_t sl = 0;

        auto operator<=>(const Entry&) const = default;
    };

    /// All three are sorted.
    std::vector<Switch> switches;
    std::vector<Entry> entries;
    std::vector<LostLink> links;
    /// The one that went with the home routes.
    std::vector<Uplink> multicast_tree;
    /// The home routes could not be kept, so the engine has to route whatever returns.
    bool is_given_up = false;

    bool operator==(const Displaced&) const = default;
};

}  // namespace weft::routing
