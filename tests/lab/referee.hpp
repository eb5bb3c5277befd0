#pragma once

#include <random>

#include "tests/lab/held_masks.hpp"
#include "tests/lab/lab.hpp"

namespace weft {

/// What a switch does with the Sets of its multicast table. It takes all others.
enum class MftFault { none, refuses, loses, forgets };

/// Checks the promises of the safe order after every Set, from the simulated devices alone. It takes the network's
/// filter and its `on_set` hook.
class Referee {
public:
    /// With `breaks_order`, table blocks are acknowledged at once and take effect later, in random order.
    explicit Referee(Lab& lab, bool breaks_order = false, std::uint64_t seed = 1);

    void afflict(NodeId node, MftFault fault) { mft_faults_[node] = fault; }
    const HeldMasks& masks() const { return masks_; }

    /// The first broken promise, or nothing.
    const std::string& violation() const { return violation_; }
    /// The wire let an earlier Set of a block land after a later one. No order of writing survives that, so the
    /// promises are not checked from then on.
    bool saw_overtaken_set() const { return saw_overtaken_set_; }
    /// Two managers, each in its own part of the fabric, gave out one LID.
    bool saw_lid_clash() const { return saw_lid_clash_; }
    unsigned checks() const { return checks_; }

private:
    struct Sent {
        std::uint64_t tid = 0;
        Attribute data;
    };
    struct Witness {
        std::shared_ptr<const routing::Tables> tables;
        std::size_t log_read = 0;
        Time disruptive_until{-1};
    };

    bool let_through(NodeId node, Mad& mad);
    void see(PortRef to, Mad& mad);
    void after_set(NodeId node, SmpAttribute attribute, std::uint32_t modifier);
    void check(NodeId node);
    Witness& witness(const ManagerHost& host);

    Lab& lab_;
    bool breaks_order_;
    std::mt19937_64 random_;
    HeldMasks masks_;
    std::map<NodeId, MftFault> mft_faults_;
    std::map<std::pair<NodeId, std::uint32_t>, Sent> blocks_;
    /// By TID.
    std::map<std::uint64_t, Attribute> put_off_;
    std::map<const ManagerHost*, Witness> witnesses_;
    const ManagerHost* last_master_ = nullptr;
    /// By source switch and LID, the SL last given out. Hosts that a manager loses sight of keep using it.
    std::map<std::pair<Guid, Lid>, unsigned> sls_;
    /// A loop that an excused change has made is not the fault of the Sets that follow.
    bool has_excused_credit_loop_ = false;
    bool has_excused_forwarding_loop_ = false;
    bool saw_overtaken_set_ = false;
    bool saw_lid_clash_ = false;
    unsigned checks_ = 0;
    std::string violation_;
};

}  // namespace weft
