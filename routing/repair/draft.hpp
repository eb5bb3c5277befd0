// Forwarding tables under repair. A row stays shared with the tables it came from until one of its entries changes.
#pragma once

#include "routing/model/tables.hpp"

namespace weft::repair {

class Draft {
public:
    /// Rows may be null or of any length. What they lack of `lid_limit` is filled with WEFT_NO_PORT.
    Draft(std::vector<routing::Row> rows, std::uint32_t lid_limit);

    std::uint8_t port(std::uint32_t id, std::uint16_t lid) const { return entries_[id][lid]; }
    void set(std::uint32_t id, std::uint16_t lid, std::uint8_t port);
    void clear(std::uint16_t lid);
    /// For a change that will reach every row. It copies them on all cores.
    void own_all();
    /// By LID, whether an entry has been changed.
    const std::vector<bool>& changed_lids() const { return changed_lids_; }
    /// Those that the draft has changed go on changing with it.
    const std::vector<routing::Row>& rows() const { return rows_; }

private:
    void own(std::uint32_t id, std::size_t length);

    std::vector<routing::Row> rows_;
    /// The data of `rows_`, which saves two pointer look-ups for each entry.
    std::vector<const std::uint8_t*> entries_;
    /// Null while a row is shared.
    std::vector<std::uint8_t*> owned_;
    std::vector<bool> changed_lids_;
};

}  // namespace weft::repair
