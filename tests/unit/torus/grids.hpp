// Grids for the tests, and a plain check of their tables that shares no code with the engines.
#pragma once

#include <random>
#include <set>

#include "routing/host/router.hpp"

namespace weft::routing {

/// Switches are numbered with the last coordinate running fastest, and are named by their number.
struct TestGrid {
    using Cable = std::pair<unsigned, unsigned>;
    TestGrid(const std::vector<unsigned>& radices, bool wraps, unsigned trunk = 1);

    /// By switch.
    std::vector<std::uint64_t> guids;
    std::vector<Cable> cables;
    std::set<unsigned> dead;
    unsigned hosts = 1;
    unsigned lmc = 0;
    unsigned vls = 8;

    void cut(unsigned one, unsigned other);
    /// Leaves no hint of the coordinates in GUIDs or port numbers.
    void shuffle(std::mt19937& random);
    /// A LID depends only on the switch's number, so it survives faults.
    std::shared_ptr<const Network> build() const;
};

/// Empty if every switch reaches every LID, SLs are symmetric, the multicast tree spans the fabric, and unicast and
/// multicast together have no credit loop on any QoS level of `levels`.
std::string find_fault(const Tables& tables, const std::vector<unsigned>& levels = {0});
/// The pairs of a switch and a switch's LID that both tables have, with different SLs.
unsigned changed_sls(const Tables& before, const Tables& after);
/// The names of the switches on the way.
std::string path_between(const Tables& tables, unsigned from, unsigned to);
unsigned sl_between(const Tables& tables, unsigned from, unsigned to);

}  // namespace weft::routing
