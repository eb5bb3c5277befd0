#include "routing/proof/choices.hpp"

#include <utility>

#include "routing/proof/changed_entries.hpp"

namespace weft::proof {

Choices::Choices(const routing::Graph& graph, const routing::Tables& tables, std::span<const AlikeLids> sets)
    : graph_(graph),
      sets_(sets),
      static_(graph.links.size()),
      grouped_(graph.links.size()),
      delivered_(graph.switches.size()),
      lost_(graph.switches.size()) {
    for (std::size_t n = 0; n < sets.size(); ++n)
        if (!sets[n].front().endpoint || sets[n].front().is_host()) of_hosts_ |= Bits{1} << n;
    for (const SwitchId id : graph.switch_ids()) read_switch(tables, id);
}

void Choices::read_switch(const routing::Tables& tables, SwitchId id) {
    const routing::Groups* groups = tables.groups[id].get();
    // Most neighbouring sets have equal groups, and those are added together.
    const routing::PortSet* pending = nullptr;
    Bits pending_bits = 0;
    for (std::size_t n = 0; n < sets_.size(); ++n) {
        const Destination& to = sets_[n].front();
        const Bits bit = Bits{1} << n;
        const std::uint8_t port = entry(tables.lfts[id], to.lid);
        if (const LinkId link = graph_.link_at(id, port); link != WEFT_NONE)
            static_[link] |= bit;
        else if (!to.endpoint || to.endpoint->attached_to != id || to.endpoint->port != port)
            lost_[id] |= bit;
        else if (port != 0)
            delivered_[id] |= bit;
        const routing::PortSet* group = groups && port != WEFT_NO_PORT ? groups->ports_for(to.lid) : nullptr;
        if (!group) continue;
        if (pending && *pending != *group) add_group(id, *pending, std::exchange(pending_bits, 0));
        pending = group;
        pending_bits |= bit;
    }
    if (pending) add_group(id, *pending, pending_bits);
}

void Choices::add_group(SwitchId id, const routing::PortSet& ports, Bits bits) {
    routing::PortSet rest = ports;
    for (const LinkId link : graph_.links_from(id)) {
        if (!ports[graph_.port(link)]) continue;
        grouped_[link] |= bits;
        rest[graph_.port(link)] = false;
    }
    if (rest.any() || ports.none()) stray_ |= bits;
}

Choices::Bits Choices::find_astray() const { return stray_ | find_loops() | find_losses(); }

/// All paths from a switch end if they do from each that it may send to.
Choices::Bits Choices::find_loops() const {
    std::vector<Bits> ends(graph_.switches.size());
    until_settled([&](SwitchId id) {
        Bits now = all();
        if (ends[id] == now) return false;
        for (const LinkId link : graph_.links_from(id)) now &= ~on(link) | ends[graph_.to(link)];
        return std::exchange(ends[id], now) != now;
    });
    Bits loops = 0;
    for (const Bits bits : ends) loops |= all() & ~bits;
    return loops;
}

/// Static routes may be lost beside frozen switches. No group may lead from a sound route to such a one.
Choices::Bits Choices::find_losses() const {
    if (std::ranges::all_of(lost_, [](Bits bits) { return bits == 0; })) return 0;
    std::vector<Bits> at_risk = lost_;
    until_settled([&](SwitchId id) {
        Bits now = at_risk[id];
        for (const LinkId link : graph_.links_from(id)) now |= on(link) & at_risk[graph_.to(link)];
        return std::exchange(at_risk[id], now) != now;
    });
    Bits losses = 0;
    for (const SwitchId id : graph_.switch_ids()) {
        Bits by_static_port = lost_[id];
        for (const LinkId link : graph_.links_from(id)) by_static_port |= static_[link] & at_risk[graph_.to(link)];
        losses |= at_risk[id] & ~by_static_port;
    }
    return losses;
}

}  // namespace weft::proof
