// What adaptive routing means for a path: its MTU and rate must suit every port that a switch may choose, and a dead
// port does not end it while the switch has another.
//
// Where no trunk is narrower than the static route, there is nothing to look for. Otherwise the choices towards a LID
// are followed when a path first needs them, and each switch's result is kept for the other sources.
#pragma once

#include <mutex>

#include "model/snapshot.hpp"

namespace weft {

/// Any thread may call it, always with the same fabric.
class AdaptivePaths {
public:
    struct Destination {
        Lid lid = 0;
        PortRef port;
    };

    explicit AdaptivePaths(PortState least_state) : least_state_(least_state) {}

    /// A way from the switch port `entry` by ports that the switches may choose. Empty if there is none.
    std::vector<Hop> detour(const Fabric& fabric, PortRef entry, Destination to);
    /// Lowers the MTU and rate of a path that has hops to what all choices allow.
    void narrow(const Fabric& fabric, Destination to, Path& path);

private:
    /// The least MTU and rate of some trunks. The rate is an index into `rates_`.
    struct Limit {
        std::uint8_t mtu = UINT8_MAX;
        std::uint8_t rate = UINT8_MAX;

        void narrow(Limit other);
    };
    struct Exit {
        /// kNoNode unless this is a trunk that carries traffic.
        NodeId next = kNoNode;
        Limit limit;
    };
    enum class Reach : std::uint8_t { unknown, fails, delivers };
    struct Outcome {
        Reach reach = Reach::unknown;
        Limit limit;
    };
    /// Towards one LID, by a switch's place in `exits_`.
    using Outcomes = std::vector<Outcome>;

    void list_trunks(const Fabric& fabric);
    Outcomes& outcomes_for(Lid lid);
    Outcome follow(const Fabric& fabric, NodeId at, Destination to, Outcomes& outcomes) const;
    bool is_last_hop(const Fabric& fabric, PortRef out, Destination to) const;

    PortState least_state_;
    std::once_flag is_listed_;
    /// By node: a switch's place in `exits_`, which is then by port.
    std::vector<std::uint32_t> places_;
    std::vector<std::vector<Exit>> exits_;
    /// Of the trunks, in Mb/s and rising.
    std::vector<unsigned> rates_;
    unsigned least_mtu_ = UINT8_MAX;

    std::mutex mutex_;
    std::unordered_map<Lid, Outcomes> outcomes_;
};

}  // namespace weft
