// A change of the network, told apart into what is lost, what returns, and what has never been seen.
#pragma once

#include <span>

#include "routing/model/displaced.hpp"
#include "routing/proof/wiring.hpp"

namespace weft::repair {

using routing::LinkId;
using routing::SwitchId;

/// All that is not inherited goes by the numbers `after`.
struct Change : proof::Renumbering {
    using Entry = routing::Displaced::Entry;

    /// `previous` are proved tables, and must outlive this.
    Change(const routing::Tables& previous, std::shared_ptr<const proof::Wiring> later);

    /// What `previous` has displaced, but a port that has taken another's place has its home routes. Never null.
    std::shared_ptr<const routing::Displaced> displaced;
    /// By `Entry::at`, the switch or WEFT_NONE.
    std::vector<SwitchId> entry_switches;

    /// By link.
    std::vector<bool> has_returned;
    /// By link: it is there, but slower than it has been.
    std::vector<bool> is_throttled;
    /// By link, kUnknownClass for a new one.
    std::vector<std::uint8_t> port_classes;
    /// Those that carry nothing yet, or could carry more, and have no routes to take back.
    std::vector<LinkId> new_links;
    bool has_returned_links = false;
    bool has_slower_links = false;
    /// Some link is still lost or throttled.
    bool lacks_links = false;

    /// All that `before` lacks.
    std::vector<SwitchId> arrived_switches;
    /// Those of them, and of the LIDs that have arrived, that have no home routes.
    std::vector<SwitchId> new_switches;
    std::vector<proof::Destination> new_lids;

    std::span<const Entry> home_entries(std::uint16_t lid) const;
    bool only_loses() const { return !has_new_paths && !has_returned_links && arrived.empty(); }

private:
    void sort_links(const routing::Tables& previous);
    void sort_arrivals();
    void pass_routes_to_successors();
};

/// `network` with the cables and switches that it has lost, as far as they are known. Those have no endpoints.
std::shared_ptr<const routing::Network> with_lost_parts(const std::shared_ptr<const routing::Network>& network,
                                                        const routing::Displaced& displaced);

}  // namespace weft::repair
