#pragma once

#include "manager/role.hpp"

namespace weft {

/// Decides whether ports may get new M_Keys, so that no kill or failover locks a manager out of them. Keys per port
/// wait until their seed is on disk and every other manager has shown that it derives the same. Meanwhile the ports
/// keep the keys that they have, and all else is programmed as usual.
class MKeyGate {
public:
    explicit MKeyGate(const Services& services) : services_(services), retry_(services.context.scheduler) {}

    /// Before the ports of these nodes are configured. Returns whether they may get the keys of `seed`.
    TaskFor<bool> prepare(KeySeed seed, std::vector<NodeId> nodes);
    /// Why keys are held back, or empty.
    const std::string& problem() const { return problem_; }

private:
    bool has_ports_to_change(const KeySeed& seed, const std::vector<NodeId>& nodes) const;
    Task await_disk();
    TaskFor<std::string> find_obstacle(KeySeed seed);
    TaskFor<std::string> ask_managers(KeySeed seed);
    void hold_back(const std::string& obstacle);
    Task check_again();
    void open();

    const Services& services_;
    std::string problem_;
    /// Whose keys are held back.
    KeySeed seed_;
    Timer retry_;
    Task check_;
};

}  // namespace weft
