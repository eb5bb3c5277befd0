#include "routing/proof/group_traffic.hpp"

#include <tbb/parallel_for.h>

#include <set>
#include <utility>

#include "routing/proof/choices.hpp"
#include "routing/proof/traffic.hpp"

namespace weft::proof {
namespace {

using Bits = Choices::Bits;

/// What one batch of LIDs adds to the turns.
struct BatchFindings {
    Bits astray = 0;
    std::uint16_t vls = 0;
    /// By turn that was asked about.
    std::vector<Bits> uses;
};

/// The packets of one SL. The VL on which they leave a switch depends on the class of the port that they came in by,
/// and not on their last VL, so it is enough to know which LIDs come in by each class.
class SlWalk {
public:
    /// `sources` is by switch.
    SlWalk(const routing::Graph& graph, const routing::Tables& tables, const Choices& choices, unsigned sl,
           std::span<const Bits> sources)
        : graph_(graph),
          tables_(tables),
          choices_(choices),
          sl_(sl),
          classes_(std::max(tables.class_count, 1U)),
          entering_(graph.switches.size() * classes_),
          present_(graph.switches.size()) {
        for (const SwitchId id : graph.switch_ids()) enter(id, 0, sources[id]);
        choices.until_settled([&](SwitchId id) {
            const Bits before = present_[id];
            for (const LinkId back : graph.links_from(id))
                enter(id, class_of(back), present_[graph.to(back)] & choices.on(graph.links[back].reverse));
            return present_[id] != before;
        });
    }

    void add_turns(DependencySet& turns, BatchFindings& findings) const {
        DependencySet::Exits exits;
        for (const SwitchId id : graph_.switch_ids()) {
            // The links into a switch mostly bring the same LIDs, which then have the same exits.
            std::pair<Bits, unsigned> known{};
            for (const LinkId back : graph_.links_from(id)) {
                for_each_lane(graph_.links[back].reverse, [&](Lane lane, Bits bits) {
                    if (lane.vl == routing::kDroppingVl) {
                        findings.astray |= bits;
                        return;
                    }
                    findings.vls |= 1U << lane.vl;
                    if (mapped(class_of(back), 0) == routing::kDroppingVl)
                        findings.astray |= bits & choices_.delivered_at(id);
                    const std::pair arriving{bits, class_of(back)};
                    if (std::exchange(known, arriving) != arriving) find_exits(back, bits, turns, exits);
                    turns.add(lane, exits);
                });
            }
        }
    }

    Bits taking(Dependency turn) const {
        if (vl_on(turn.to.link, class_of(graph_.links[turn.from.link].reverse)) != turn.to.vl) return 0;
        Bits arriving = 0;
        for_each_lane(turn.from.link, [&](Lane lane, Bits bits) { arriving |= lane == turn.from ? bits : 0; });
        return arriving & choices_.on(turn.to.link);
    }

private:
    void enter(SwitchId id, unsigned in_class, Bits bits) {
        entering_[id * classes_ + in_class] |= bits;
        present_[id] |= bits;
    }
    unsigned class_of(LinkId link) const { return tables_.class_count > 0 ? tables_.port_classes[link] : 0; }
    unsigned mapped(unsigned in_class, unsigned out_class) const {
        return tables_.class_count > 0 ? tables_.vl_maps[in_class * classes_ + out_class].vl[sl_] : 0;
    }
    std::uint8_t vl_on(LinkId link, unsigned in_class) const {
        const unsigned vl = mapped(in_class, class_of(link));
        return vl == 0 ? 0 : routing::wrap_vl(vl, graph_.links[link].vls);
    }

    template <typename Visit>
    void for_each_lane(LinkId link, Visit visit) const {
        for (unsigned in_class = 0; in_class < classes_; ++in_class) {
            const Bits bits = entering_[graph_.links[link].from * classes_ + in_class] & choices_.on(link);
            if (bits != 0) visit(Lane{link, vl_on(link, in_class)}, bits);
        }
    }

    /// For packets that have come in by the port of `back`.
    void find_exits(LinkId back, Bits bits, const DependencySet& turns, DependencySet::Exits& exits) const {
        turns.clear(exits);
        for (const LinkId out : graph_.links_from(graph_.links[back].from)) {
            if ((choices_.on(out) & bits) == 0) continue;
            const std::uint8_t vl = vl_on(out, class_of(back));
            if (vl != routing::kDroppingVl) turns.add(exits, graph_.port(out), vl);
        }
    }

    const routing::Graph& graph_;
    const routing::Tables& tables_;
    const Choices& choices_;
    const unsigned sl_, classes_;
    /// By switch and class, and by switch alone.
    std::vector<Bits> entering_, present_;
};

/// By SL and switch. Without maps of the engine's own, all SLs count as one.
std::map<unsigned, std::vector<Bits>> sources_by_sl(const routing::Tables& tables, const Choices& choices) {
    const std::size_t switches = tables.lfts.size();
    if (tables.class_count == 0 || tables.path_sls.empty()) return {{0, std::vector(switches, choices.all())}};
    std::map<unsigned, std::vector<Bits>> sources;
    for (SwitchId id = 0; id < switches; ++id) {
        for (std::size_t n = 0; n < choices.sets().size(); ++n) {
            const unsigned sl = sl_to(tables, id, choices.sets()[n].front().lid);
            sources.try_emplace(sl, switches).first->second[id] |= Bits{1} << n;
        }
    }
    return sources;
}

BatchFindings follow_batch(const routing::Tables& tables, std::span<const AlikeLids> sets,
                           std::span<const Dependency> asked_about, GroupTraffic& traffic) {
    const routing::Graph& graph = *traffic.between_hosts.wiring();
    const Choices choices(graph, tables, sets);
    BatchFindings findings{choices.find_astray(), 0, std::vector<Bits>(asked_about.size())};
    for (auto& [sl, sources] : sources_by_sl(tables, choices)) {
        SlWalk(graph, tables, choices, sl, sources).add_turns(traffic.with_management, findings);
        for (const SwitchId id : graph.switch_ids()) sources[id] &= graph.hosts()[id] > 0 ? choices.of_hosts() : 0;
        const SlWalk hosts(graph, tables, choices, sl, sources);
        hosts.add_turns(traffic.between_hosts, findings);
        for (std::size_t n = 0; n < asked_about.size(); ++n) findings.uses[n] |= hosts.taking(asked_about[n]);
    }
    return findings;
}

AlikeLids lids_of(std::span<const AlikeLids> sets, Bits bits) {
    AlikeLids lids;
    for (; bits != 0; bits &= bits - 1) std::ranges::copy(sets[std::countr_zero(bits)], std::back_inserter(lids));
    return lids;
}

}  // namespace

std::vector<Destination> grouped_destinations(const routing::Graph& graph, const routing::Tables& tables) {
    std::vector<Destination> all = all_destinations(graph);
    std::vector<Destination> static_so_far = all;
    std::set<const void*> seen;
    for (const routing::GroupRow& groups : tables.groups)
        if (groups && seen.insert(groups->entries.get()).second)
            std::erase_if(static_so_far,
                          [&](const Destination& to) { return groups->entry(to.lid) != routing::kNoGroup; });
    std::erase_if(all, [&](const Destination& to) {
        return std::ranges::binary_search(static_so_far, to.lid, {}, &Destination::lid);
    });
    return all;
}

GroupTraffic follow_groups(const std::shared_ptr<const Wiring>& wiring, const routing::Tables& tables,
                           std::span<const Destination> destinations, std::span<const Dependency> asked_about) {
    const DependencySet empty = no_traffic(wiring, tables).management;
    GroupTraffic traffic{empty, empty};
    const std::vector<AlikeLids> sets = find_alike_lids(*wiring, tables, destinations);
    const auto batch = [&](std::size_t number) {
        const auto rest = std::span(sets).subspan(number * Choices::kMostSets);
        return rest.first(std::min(rest.size(), Choices::kMostSets));
    };
    std::vector<BatchFindings> findings((sets.size() + Choices::kMostSets - 1) / Choices::kMostSets);
    tbb::parallel_for(std::size_t{0}, findings.size(), [&](std::size_t number) {
        findings[number] = follow_batch(tables, batch(number), asked_about, traffic);
    });
    for (std::size_t number = 0; number < findings.size(); ++number) {
        const BatchFindings& found = findings[number];
        traffic.vls |= found.vls;
        std::ranges::copy(lids_of(batch(number), found.astray), std::back_inserter(traffic.astray));
        for (std::size_t n = 0; n < asked_about.size(); ++n)
            if (found.uses[n] != 0) traffic.uses.push_back({asked_about[n], lids_of(batch(number), found.uses[n])});
    }
    return traffic;
}

}  // namespace weft::proof
