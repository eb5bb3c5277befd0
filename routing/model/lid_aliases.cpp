#include "routing/model/lid_aliases.hpp"

#include <iterator>

namespace weft::routing {
namespace {

template <typename Value>
using SharedRow = std::shared_ptr<const std::vector<Value>>;

/// Adds aliases to rows, from the rows that had the earlier aliases where it can.
class AliasChange {
public:
    AliasChange(const LidAliases& before, const LidAliases& after) : after_(after) {
        std::ranges::set_difference(before, after, std::back_inserter(gone_));
        std::ranges::set_difference(after, before, std::back_inserter(new_));
        std::size_t first = 0;
        for (const LidAlias& alias : before) {
            if (first < alias.alias) own_lids_.emplace_back(first, alias.alias);
            first = alias.alias + 1;
        }
        own_lids_.emplace_back(first, SIZE_MAX);
    }

    template <typename Value>
    SharedRow<Value> apply(const SharedRow<Value>& row, const SharedRow<Value>& previous, Value empty) const {
        if (!row) return row;
        const auto at = [&](std::size_t lid) { return lid < row->size() ? (*row)[lid] : empty; };
        const std::size_t length = std::max<std::size_t>(row->size(), after_.back().alias + 1);
        const bool builds_on_previous =
            previous && previous->size() >= row->size() && has_same_routes(*row, *previous, empty);
        if (builds_on_previous && gone_.empty() && new_.empty() && previous->size() == length) return previous;
        std::vector<Value> longer;
        longer.reserve(length);
        longer = builds_on_previous ? *previous : *row;
        longer.resize(length, empty);
        for (const LidAlias& alias : gone_)
            if (alias.alias < length) longer[alias.alias] = at(alias.alias);
        for (const auto& [alias, lid] : builds_on_previous ? new_ : after_) longer[alias] = at(lid);
        return std::make_shared<const std::vector<Value>>(std::move(longer));
    }

private:
    template <typename Value>
    bool has_same_routes(const std::vector<Value>& row, const std::vector<Value>& previous, Value empty) const {
        return std::ranges::all_of(own_lids_, [&](const auto& lids) {
            const std::size_t end = std::min(lids.second, previous.size());
            const std::size_t first = std::min(lids.first, end);
            const std::size_t middle = std::clamp(row.size(), first, end);
            if (first < middle && !std::equal(row.data() + first, row.data() + middle, previous.data() + first))
                return false;
            return std::all_of(previous.data() + middle, previous.data() + end,
                               [&](Value value) { return value == empty; });
        });
    }

    const LidAliases& after_;
    LidAliases gone_, new_;
    /// The ranges of LIDs that were no aliases, each up to its end.
    std::vector<std::pair<std::size_t, std::size_t>> own_lids_;
};

/// Switches that shared their entries go on sharing them.
using MadeEntries = std::map<const void*, SharedRow<std::uint16_t>>;

GroupRow groups_with_aliases(const GroupRow& groups, const GroupRow& previous, const AliasChange& change,
                             MadeEntries& made) {
    if (!groups || !groups->entries) return groups;
    SharedRow<std::uint16_t>& entries = made[groups->entries.get()];
    if (!entries) entries = change.apply(groups->entries, previous ? previous->entries : nullptr, kNoGroup);
    const bool is_same = previous && previous->entries && previous->ports == groups->ports &&
                         (previous->entries == entries || *previous->entries == *entries);
    return is_same ? previous : std::make_shared<const Groups>(Groups{groups->ports, entries});
}

}  // namespace

std::shared_ptr<const Tables> with_aliases(const std::shared_ptr<const Tables>& tables, const LidAliases& aliases,
                                           const Tables* previous) {
    if (aliases.empty()) return tables;
    const Tables none;
    const Tables& last = previous ? *previous : none;
    const AliasChange change(last.aliases, aliases);
    auto result = std::make_shared<Tables>(*tables);
    result->aliases = aliases;
    MadeEntries made;
    for (std::size_t id = 0; id < tables->lfts.size(); ++id) {
        const std::uint32_t before =
            last.network ? switch_number(*last.network, tables->network->switches[id].guid) : WEFT_NONE;
        const auto earlier = [&](const auto& rows) { return before < rows.size() ? rows[before] : nullptr; };
        result->lfts[id] = change.apply<std::uint8_t>(tables->lfts[id], earlier(last.lfts), WEFT_NO_PORT);
        if (!tables->path_sls.empty())
            result->path_sls[id] = change.apply<std::uint8_t>(tables->path_sls[id], earlier(last.path_sls), 0);
        if (!tables->groups.empty())
            result->groups[id] = groups_with_aliases(tables->groups[id], earlier(last.groups), change, made);
    }
    return result;
}

}  // namespace weft::routing
