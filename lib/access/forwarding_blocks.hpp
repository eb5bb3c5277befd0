// The blocks in which SMPs carry a switch's unicast routes: those of the standard LFT or, on adaptive routing, those of
// the adaptive LFT and of the groups.
#pragma once

#include "model/fabric.hpp"

namespace weft {

/// What a switch on adaptive routing holds while all its entries are static.
const routing::GroupRow& no_groups();

/// An LFT in one of its two layouts. Entries past the row's end are empty.
struct LaidOutLft {
    LftRow row;
    /// Null for the standard layout.
    routing::GroupRow groups;

    SmpAttribute attribute() const { return groups ? SmpAttribute::ar_lft : SmpAttribute::lft; }
    unsigned lids_per_block() const;
    unsigned blocks_up_to(unsigned top) const { return top / lids_per_block() + 1; }
    Attribute block(unsigned number) const;
    /// `other` has the same layout.
    bool has_same_block(const LaidOutLft& other, unsigned number) const;
};

/// Puts an LFT together from blocks.
class LftAssembly {
public:
    /// Starts from `base`, whose row may be null, and keeps its layout and its groups' ports.
    LftAssembly(const LaidOutLft& base, unsigned blocks);

    /// Returns false if the block has an entry that Weft would not write, of which it keeps the static port.
    bool put(unsigned number, const Attribute& block);
    /// The highest group that an entry names.
    unsigned highest_group() const;
    LaidOutLft take();

private:
    routing::GroupRow groups_;
    Bytes row_;
    std::vector<std::uint16_t> entries_;
};

/// Of one entry in a block of either layout.
std::uint8_t static_port(SmpAttribute layout, const Attribute& block, unsigned slot);
/// A block of the adaptive LFT, in which `lid` may take any port of a group.
Attribute with_free_entry(Attribute block, unsigned lid, std::uint8_t port, unsigned group);
/// Whether two blocks of the adaptive LFT forward alike, up to the switch's `top`.
bool forwards_alike(const Attribute& a, const Attribute& b, unsigned block, unsigned top);

/// With one sub-group to a group. Groups past the end of `ports` are empty.
Attribute group_block(const std::vector<routing::PortSet>& ports, unsigned block);
void put_group_block(std::vector<routing::PortSet>& ports, unsigned block, const Attribute& data);
std::uint32_t group_modifier(const Attribute& switch_ar_info, unsigned block);

}  // namespace weft
