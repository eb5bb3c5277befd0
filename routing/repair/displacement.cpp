#include "routing/repair/displacement.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "routing/repair/draft.hpp"

namespace weft::repair {
namespace {

using routing::Displaced;
using routing::LinkId;
using routing::LostLink;
using routing::SwitchId;
using routing::Tables;

std::pair<std::uint64_t, std::uint8_t> place_of(const LostLink& link) { return {link.from, link.port}; }

/// WEFT_NONE if that switch or its cable is absent.
LinkId link_at(const routing::Graph& graph, const LostLink& lost) {
    const SwitchId from = graph.find_switch(lost.from);
    return from == WEFT_NONE ? WEFT_NONE : graph.link_at(from, lost.port);
}

constexpr std::size_t kLidsAtOnce = 128;

/// By run of LIDs, whether none has changed.
std::vector<bool> find_unchanged_runs(const std::vector<bool>& changed_lids) {
    std::vector<bool> is_unchanged(changed_lids.size() / kLidsAtOnce, true);
    for (std::size_t lid = 0; lid < is_unchanged.size() * kLidsAtOnce; ++lid)
        if (changed_lids[lid]) is_unchanged[lid / kLidsAtOnce] = false;
    return is_unchanged;
}

/// Calls `visit` with each LID for which `was` has a port and `is` has another, or none.
template <typename Visit>
void for_each_difference(routing::Forwarding was, routing::Forwarding is, const std::vector<bool>& unchanged_runs,
                         Visit visit) {
    const auto is_same = [&](std::size_t first, std::size_t end) {
        const std::size_t run = first / kLidsAtOnce;
        if (run < unchanged_runs.size() && unchanged_runs[run]) return true;
        return std::memcmp(&was.entries()[first], &is.entries()[first], end - first) == 0;
    };
    for (std::size_t first = 0; first < was.lid_limit(); first += kLidsAtOnce) {
        const std::size_t end = std::min(first + kLidsAtOnce, was.lid_limit());
        if (end <= is.lid_limit() && is_same(first, end)) continue;
        for (std::size_t lid = first; lid < end; ++lid)
            if (was.port(lid) != is.port(lid) && was.port(lid) != WEFT_NO_PORT) visit(lid);
    }
}

Displaced::Entry entry_of(const Tables& tables, SwitchId id, std::uint16_t index, std::size_t lid) {
    const std::uint8_t sl = lid < tables.network->lid_limit ? tables.path_sl(id, lid) : 0;
    return {static_cast<std::uint16_t>(lid), index, tables.forwarding(id).port(lid), sl};
}

bool has_same_links(const routing::Network& a, const routing::Network& b) {
    const auto is_same = [](const weft_link& x, const weft_link& y) {
        return std::tie(x.from, x.to, x.port, x.peer_port, x.mbps) ==
               std::tie(y.from, y.to, y.port, y.peer_port, y.mbps);
    };
    return std::ranges::equal(a.switches, b.switches, {}, &weft_switch::guid, &weft_switch::guid) &&
           std::ranges::equal(a.links, b.links, is_same);
}

bool is_before(const Displaced::Entry& a, const Displaced::Entry& b) {
    return std::tie(a.lid, a.at) < std::tie(b.lid, b.at);
}

/// By LID. The home routes of one that has turned up somewhere else leave the fabric at the wrong place.
std::vector<bool> find_moved_lids(const Displaced& books, const std::vector<SwitchId>& numbers,
                                  const std::vector<proof::Destination>& by_lid) {
    std::vector<bool> has_moved(by_lid.size());
    for (const Displaced::Entry& entry : books.entries) {
        const weft_endpoint* to = entry.lid < by_lid.size() ? by_lid[entry.lid].endpoint : nullptr;
        if (to && numbers[entry.at] == to->attached_to) has_moved[entry.lid] = entry.port != to->port;
    }
    return has_moved;
}

bool has_host_at(const routing::Graph& graph, SwitchId id, std::uint8_t port) {
    return id != WEFT_NONE && std::ranges::count(graph.endpoints_on(id), port, &weft_endpoint::port) > 0;
}

}  // namespace

bool is_same_cable(const LostLink& lost, const routing::Graph& graph, LinkId link) {
    return lost.to == 0 ||
           (graph.switches[graph.to(link)].guid == lost.to && graph.links[link].peer_port == lost.peer_port);
}

bool has_returned(const LostLink& lost, const routing::Graph& graph, LinkId link) {
    return link != WEFT_NONE && is_same_cable(lost, graph, link) && graph.links[link].mbps >= lost.mbps;
}

std::vector<routing::Row> with_home_routes(std::vector<routing::Row> rows, const routing::Graph& graph,
                                           const Displaced& displaced) {
    Draft draft(std::move(rows), graph.lid_limit);
    const std::vector<proof::Destination> by_lid = proof::destinations_by_lid(graph);
    for (const auto [lid, at, port, sl] : displaced.entries) {
        if (lid >= by_lid.size() || !by_lid[lid].endpoint) continue;
        const SwitchId id = graph.find_switch(displaced.switches[at].guid);
        if (id != WEFT_NONE && draft.port(id, lid) == WEFT_NO_PORT) draft.set(id, lid, port);
    }
    return draft.rows();
}

Displacement::Displacement(const Displaced* earlier, const Tables& now, const routing::Graph& wiring)
    : now_(now), graph_(wiring), books_(earlier ? *earlier : Displaced{}) {}

void Displacement::note_changes_since(const Tables& before, const std::vector<bool>& changed_lids) {
    const std::vector<bool> unchanged_runs = find_unchanged_runs(changed_lids);
    note_links(before);
    add_switches(*before.network);
    const routing::Row none;
    std::vector<Entry> more;
    for (SwitchId id = 0; id < before.lfts.size(); ++id) {
        const std::uint64_t guid = before.network->switches[id].guid;
        const SwitchId number = graph_.find_switch(guid);
        const routing::Row& row = number == WEFT_NONE ? none : now_.lfts[number];
        if (row == before.lfts[id]) continue;
        const std::uint16_t index = index_of(guid);
        for_each_difference(before.forwarding(id), routing::Forwarding(row), unchanged_runs,
                            [&](std::size_t lid) { more.push_back(entry_of(before, id, index, lid)); });
    }
    add_entries(std::move(more));
}

void Displacement::note_entries(const Tables& before, std::span<const proof::Destination> destinations) {
    add_switches(*before.network);
    std::vector<Entry> more;
    for (SwitchId id = 0; id < before.lfts.size(); ++id) {
        const std::uint64_t guid = before.network->switches[id].guid;
        const SwitchId number = graph_.find_switch(guid);
        const std::uint16_t index = index_of(guid);
        for (const proof::Destination& to : destinations) {
            const std::uint8_t port = before.forwarding(id).port(to.lid);
            if (port != WEFT_NO_PORT && (number == WEFT_NONE || now_.forwarding(number).port(to.lid) != port))
                more.push_back(entry_of(before, id, index, to.lid));
        }
    }
    add_entries(std::move(more));
}

void Displacement::note_links(const Tables& before) {
    const routing::Network& network = *before.network;
    if (books_.multicast_tree.empty()) books_.multicast_tree = before.multicast_uplinks();
    if (has_same_links(network, *now_.network)) return;
    for (SwitchId id = 0; id < network.switches.size(); ++id) {
        const weft_switch& owner = network.switches[id];
        const SwitchId number = graph_.find_switch(owner.guid);
        for (LinkId link = owner.first_link; link < owner.first_link + owner.link_count; ++link) {
            const weft_link& was = network.links[link];
            const std::uint8_t port_class = before.class_count > 0 ? before.port_classes[link] : 0;
            const LostLink lost{owner.guid, was.port,  network.switches[was.to].guid, was.peer_port, was.mbps,
                                was.vls,    port_class};
            if (number == WEFT_NONE || !has_returned(lost, graph_, graph_.link_at(number, was.port)))
                books_.links.push_back(lost);
        }
    }
    // A cable that was slower before it went keeps its full rate here.
    std::ranges::stable_sort(books_.links, {}, place_of);
    const auto same_place = [](const LostLink& a, const LostLink& b) { return place_of(a) == place_of(b); };
    books_.links.erase(std::unique(books_.links.begin(), books_.links.end(), same_place), books_.links.end());
}

void Displacement::note_found_running() {
    keeps_returned_links_ = true;
    const std::vector<proof::Destination> by_lid = proof::destinations_by_lid(graph_);
    const std::vector<SwitchId> numbers = switch_numbers();
    const std::vector<bool> has_moved = find_moved_lids(books_, numbers, by_lid);
    std::set<std::pair<std::uint64_t, std::uint8_t>> known;
    for (const LostLink& link : books_.links) known.insert(place_of(link));
    for (const Entry& entry : books_.entries) {
        const SwitchId id = numbers[entry.at];
        const weft_endpoint* to = entry.lid < by_lid.size() ? by_lid[entry.lid].endpoint : nullptr;
        if (!to || id == WEFT_NONE || id == to->attached_to || graph_.link_at(id, entry.port) != WEFT_NONE) continue;
        if (entry.port == 0 || entry.port > graph_.switches[id].port_count) continue;
        // The route ends where the LID used to be, and no cable to a switch will ever return there.
        if (has_moved[entry.lid] || has_host_at(graph_, id, entry.port)) continue;
        const std::uint64_t guid = graph_.switches[id].guid;
        if (known.emplace(guid, entry.port).second) books_.links.push_back({guid, entry.port});
    }
    std::ranges::sort(books_.links);
}

void Displacement::add_switches(const routing::Network& network) {
    const std::vector<Displaced::Switch> earlier = books_.switches;
    for (const weft_switch& entry : network.switches)
        if (!std::ranges::binary_search(earlier, entry.guid, {}, &Displaced::Switch::guid))
            books_.switches.push_back({entry.guid, entry.port_count});
    std::ranges::sort(books_.switches, {}, &Displaced::Switch::guid);
    std::vector<std::uint16_t> indexes;
    indexes.reserve(earlier.size());
    for (const Displaced::Switch& entry : earlier) indexes.push_back(index_of(entry.guid));
    for (Entry& entry : books_.entries) entry.at = indexes[entry.at];
}

std::uint16_t Displacement::index_of(std::uint64_t guid) const {
    return std::ranges::lower_bound(books_.switches, guid, {}, &Displaced::Switch::guid) - books_.switches.begin();
}

void Displacement::add_entries(std::vector<Entry> more) {
    std::ranges::sort(more, is_before);
    std::vector<Entry> all;
    all.reserve(books_.entries.size() + more.size());
    std::ranges::set_union(books_.entries, more, std::back_inserter(all), is_before);
    books_.entries = std::move(all);
}

std::vector<SwitchId> Displacement::switch_numbers() const {
    std::vector<SwitchId> numbers;
    numbers.reserve(books_.switches.size());
    for (const Displaced::Switch& entry : books_.switches) numbers.push_back(graph_.find_switch(entry.guid));
    return numbers;
}

/// A port that has been given another cable will not get its old one back, and nor will that one's far end.
void Displacement::drop_settled_links() {
    std::set<std::pair<std::uint64_t, std::uint8_t>> recabled;
    for (const LostLink& lost : books_.links) {
        const LinkId link = link_at(graph_, lost);
        const bool has_other_cable = link == WEFT_NONE ? has_host_at(graph_, graph_.find_switch(lost.from), lost.port)
                                                       : !is_same_cable(lost, graph_, link);
        if (!has_other_cable) continue;
        recabled.insert(place_of(lost));
        recabled.emplace(lost.to, lost.peer_port);
    }
    std::erase_if(books_.links, [&](const LostLink& lost) {
        return recabled.contains(place_of(lost)) ||
               (!keeps_returned_links_ && has_returned(lost, graph_, link_at(graph_, lost)));
    });
    if (recabled.empty()) return;
    std::erase_if(books_.entries, [&](const Entry& entry) {
        return recabled.contains({books_.switches[entry.at].guid, entry.port});
    });
}

void Displacement::drop_settled_entries() {
    const std::vector<proof::Destination> by_lid = proof::destinations_by_lid(graph_);
    const std::vector<SwitchId> numbers = switch_numbers();
    const auto port_of = [&](std::size_t lid) { return lid < by_lid.size() ? by_lid[lid].endpoint : nullptr; };
    const std::vector<bool> has_moved = find_moved_lids(books_, numbers, by_lid);
    std::erase_if(books_.entries, [&](const Entry& entry) {
        const SwitchId id = numbers[entry.at];
        if (port_of(entry.lid) && has_moved[entry.lid]) return true;
        if (id == WEFT_NONE) return books_.links.empty();
        return port_of(entry.lid) && (books_.links.empty() || now_.forwarding(id).port(entry.lid) == entry.port);
    });
    if (books_.entries.size() <= Displaced::kMostEntries) return;
    std::erase_if(books_.entries, [&](const Entry& entry) { return !port_of(entry.lid); });
    if (books_.entries.size() <= Displaced::kMostEntries) return;
    books_ = {.is_given_up = true};
}

void Displacement::drop_unused_switches() {
    std::vector<bool> is_used(books_.switches.size());
    for (const Entry& entry : books_.entries) is_used[entry.at] = true;
    std::vector<Displaced::Switch> used;
    std::vector<std::uint16_t> indexes;
    for (std::size_t index = 0; index < is_used.size(); ++index) {
        indexes.push_back(used.size());
        if (is_used[index]) used.push_back(books_.switches[index]);
    }
    for (Entry& entry : books_.entries) entry.at = indexes[entry.at];
    books_.switches = std::move(used);
}

std::shared_ptr<const Displaced> Displacement::finish() {
    drop_settled_links();
    drop_settled_entries();
    drop_unused_switches();
    if (books_.links.empty() && books_.entries.empty()) books_.multicast_tree.clear();
    books_.entries.shrink_to_fit();
    return books_ == Displaced{} ? nullptr : std::make_shared<const Displaced>(std::move(books_));
}

}  // namespace weft::repair
