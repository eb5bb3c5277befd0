// Keeps the books of routing/model/displaced.hpp. It compares tables, and need not know why they differ.
#pragma once

#include <span>

#include "routing/model/displaced.hpp"
#include "routing/proof/wiring.hpp"

namespace weft::repair {

class Displacement {
public:
    /// `earlier` may be null. `now` are the tables that are about to be programmed, on `wiring`. It must outlive this.
    Displacement(const routing::Displaced* earlier, const routing::Tables& now, const routing::Graph& wiring);

    /// The links and entries that `now` no longer has. Those that are known already keep their first home.
    /// `changed_lids`, as far as it reaches, says which can differ on a switch that both have.
    void note_changes_since(const routing::Tables& before, const std::vector<bool>& changed_lids = {});
    /// The same for the entries of these LIDs alone.
    void note_entries(const routing::Tables& before, std::span<const proof::Destination> destinations);
    /// For tables that were found running. A home route by a port without a cable shows that it had one. A cable that
    /// is back has not been given its routes yet, and so stays in the books.
    void note_found_running();
    /// Without what is at home again, or never can be. Null if nothing is left.
    std::shared_ptr<const routing::Displaced> finish();

private:
    using Entry = routing::Displaced::Entry;

    void note_links(const routing::Tables& before);
    void add_switches(const routing::Network& network);
    std::uint16_t index_of(std::uint64_t guid) const;
    void add_entries(std::vector<Entry> more);
    /// By index, the number in `now` or WEFT_NONE.
    std::vector<routing::SwitchId> switch_numbers() const;
    void drop_settled_links();
    void drop_settled_entries();
    void drop_unused_switches();

    const routing::Tables& now_;
    const routing::Graph& graph_;
    routing::Displaced books_;
    bool keeps_returned_links_ = false;
};

/// `rows`, of which any may be null, with the home routes of the ports and switches that they lack.
std::vector<routing::Row> with_home_routes(std::vector<routing::Row> rows, const routing::Graph& graph,
                                           const routing::Displaced& displaced);

bool is_same_cable(const routing::LostLink& lost, const routing::Graph& graph, routing::LinkId link);
/// Whether `link` is that cable again, at no lower a rate.
bool has_returned(const routing::LostLink& lost, const routing::Graph& graph, routing::LinkId link);

}  // namespace weft::repair
