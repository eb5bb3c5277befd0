// Where two routings differ, by LID. After a fault most LIDs differ at a switch or two, and only the routes that pass
// there need a second look.
#pragma once

#include <optional>

#include "routing/model/tables.hpp"
#include "routing/proof/wiring.hpp"

namespace weft::proof {

class ChangedEntries {
public:
    ChangedEntries(const routing::Graph& graph, std::size_t lid_limit);

    /// Both are by switch, and one whose old row is null is left out. An entry past the end of a row counts as
    /// WEFT_NO_PORT.
    void compare(const std::vector<routing::Row>& was, const std::vector<routing::Row>& is);
    void add(SwitchId id, std::size_t lid) {
        if (by_lid_[lid].size() <= few_) by_lid_[lid].push_back(id);
    }
    void add_everywhere(std::size_t lid) { by_lid_[lid].resize(few_ + 1); }

    bool contains(std::size_t lid) const { return !by_lid_[lid].empty(); }
    /// The switches whose entries for `lid` differ, perhaps some twice. Nothing if they are many.
    std::optional<std::vector<SwitchId>> changed(std::size_t lid) const {
        return by_lid_[lid].size() > few_
                   ? std::nullopt
                   : std::optional(std::vector<SwitchId>(by_lid_[lid].begin(), by_lid_[lid].end()));
    }
    /// The switches whose routes to `lid` meet a changed entry, in order. `lfts` is either routing, since they agree
    /// up to there. Nothing if those switches are so many that a pass over all is quicker.
    std::optional<std::vector<SwitchId>> affected(std::size_t lid, const std::vector<routing::Row>& lfts) const;

private:
    const routing::Graph& graph_;
    std::size_t few_;
    /// A list that is longer than `few_` stands for all switches.
    std::vector<std::vector<std::uint16_t>> by_lid_;
};

inline std::uint8_t entry(const routing::Row& row, std::size_t lid) {
    return lid < row->size() ? (*row)[lid] : WEFT_NO_PORT;
}

}  // namespace weft::proof
