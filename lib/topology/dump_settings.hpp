// The lines above a record, such as `caguid=0x100`, and the GUIDs that ibsim gives where they are missing.
#pragma once

#include "topology/dump_cursor.hpp"
#include "topology/dump_records.hpp"

namespace weft::dump {

class HeaderSettings {
public:
    /// False if the line is no setting.
    bool read(Cursor cursor);
    /// Gives the next record its GUIDs and ids. It must have its id, its type and its port count.
    void apply(Record& record);
    const RateMasks& masks() const { return masks_; }

private:
    /// ibsim counts on from the last GUID that was given for a type of device.
    struct Numbering {
        Guid base = 0;
        Guid next = base;
        bool is_given = false;
    };

    void read_guid(NodeType type, bool is_relative, Cursor cursor);

    std::map<NodeType, Numbering> numberings_{
        {NodeType::switch_node, {0x200000}}, {NodeType::adapter, {0x100000}}, {NodeType::router, {0}}};
    std::uint32_t vendor_ = kMellanoxVendor;
    std::uint16_t device_id_ = 0;
    Guid system_guid_ = 0;
    Guid port_guid_ = 0;
    RateMasks masks_;
};

/// Applies `w=`, `s=` and `e=`, and passes over other words, as ibsim does.
RateMasks with_port_options(RateMasks masks, std::string_view options);

}  // namespace weft::dump
