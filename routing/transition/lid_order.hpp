#pragma once

#include <array>

#include "routing/proof/changed_entries.hpp"
#include "routing/proof/dependency_graph.hpp"
#include "routing/transition/write_order.hpp"

namespace weft::routing {

/// Orders the entries of one LID at a time.
class LidOrder {
public:
    LidOrder(WriteOrder& order, proof::ChangedEntries changes, std::optional<proof::DependencyGraph>& dependencies);
    void add(std::uint32_t lid);
    /// For a LID that only loses entries, after all the others. Nothing waits for those, so they go first of all.
    void remove(std::uint32_t lid);

private:
    struct Entry {
        /// The rest is about this LID.
        std::uint32_t lid = WEFT_NONE;
        LinkId before = WEFT_NONE, after = WEFT_NONE;
        bool changes = false;
        bool cleared_first = false;
        /// By host traffic, under the new routing and under the old.
        bool in_use = false, was_in_use = false;
        /// The stage after which the whole path from here is new; -1 until known.
        int ready = -1;
        /// Whether old packets, and new ones, have been followed from here.
        std::array<bool, 2> is_followed{};
    };
    struct Packet {
        std::optional<proof::Lane> from;
        unsigned sl = 0;
        /// It has met a new entry, and so meets no more old ones.
        bool is_new = false;
        /// The new groups allow its whole path so far, so its turns to their ports have been proved.
        bool is_proved = false;
    };
    struct Rows {
        std::span<const std::uint8_t> wanted, held;
        bool has_closed_link;
    };
    struct Visit {
        std::uint32_t lid = WEFT_NONE;
        std::uint16_t vls = 0;
    };

    void start(std::uint32_t lid);
    Entry& entry_at(SwitchId id);
    /// Hosts may still be sending to a LID that has gone.
    bool is_host_traffic() const;

    template <typename Use>
    void for_each_link(SwitchId id, const PortSet& ports, Use use) const {
        for (const LinkId link : graph_.links_from(id))
            if (ports[graph_.port(link)]) use(link);
    }

    /// The static link, and those of the group.
    template <typename Use>
    void for_each_new_link(SwitchId id, Use use) {
        if (const LinkId link = entry_at(id).after; link != WEFT_NONE) use(link);
        if (const PortSet* group = has_groups_ ? tables_.forwarding(id).group(lid_) : nullptr)
            for_each_link(id, *group, use);
    }

    bool is_new_link(LinkId link) const;
    /// If the old ports are all among the new choices, or all lead nowhere, every mixture has been proved.
    bool move_within_groups();
    void mark_in_use(SwitchId id);
    /// Returns false if its turns would close a cycle.
    bool add_host_traffic();
    /// Collects the turns of every path that a packet could take from here while the entries change.
    void follow(SwitchId at, Packet packet);
    const Row& held_row(SwitchId id) const { return order_.held_.lfts[id] ? order_.held_.lfts[id] : tables_.lfts[id]; }

    void take(LinkId link, Packet packet);
    int assign_stage(SwitchId id);
    void set_stage(SwitchId id, int stage);

    /// Leaves room for the stage that completes the groups.
    static constexpr int kLatestMove = PortMove::kClearedFirst - 2;

    WriteOrder& order_;
    proof::ChangedEntries changes_;
    const Tables& tables_;
    const Graph& graph_;
    std::vector<proof::Destination> destinations_;
    /// Nothing where the new routing is allowed to have a credit loop.
    std::optional<proof::DependencyGraph>& dependencies_;
    unsigned sls_;
    std::uint32_t lid_ = 0;
    /// Whether the new tables give it a group anywhere.
    bool has_groups_ = false;
    int last_stage_in_use_ = 0;
    std::vector<Rows> rows_;
    std::vector<SwitchId> with_closed_links_;
    /// The switches whose routes may meet an entry that changes. All others keep routes that have been proved.
    std::vector<SwitchId> affected_;
    std::vector<Entry> entries_;
    /// By link, whether the packet has met a new entry, and SL.
    std::vector<Visit> visits_;
    std::vector<proof::Dependency> turns_;
};

}  // namespace weft::routing
