#include "topology/dump_settings.hpp"

#include <utility>

namespace weft::dump {
namespace {

unsigned width_mask(Cursor cursor) { return number(cursor.word(), "width mask", 0, 31); }
unsigned speed_mask(Cursor cursor) { return number(cursor.word(), "speed mask", 0, 7); }
unsigned extended_mask(Cursor cursor) { return number(cursor.word(), "extended speed mask", 0, 15); }

/// ibsim reads `hcaguids`, but not `hcaguid`.
std::optional<NodeType> type_numbered_by(const std::string& key) {
    if (key.starts_with("switchguid")) return NodeType::switch_node;
    if (key.starts_with("caguid") || key == "hcaguids") return NodeType::adapter;
    if (key.starts_with("rtguid")) return NodeType::router;
    return std::nullopt;
}

}  // namespace

bool HeaderSettings::read(Cursor cursor) {
    const std::string key = lower_case(cursor.letters());
    const auto type = type_numbered_by(key);
    const bool is_relative = type && cursor.skip("+");
    if (!is_relative && !cursor.skip("=")) return false;
    if (type)
        read_guid(*type, is_relative, cursor);
    else if (key == "vendid")
        vendor_ = number(cursor.word(), "vendor id", 0, 0xffffff);
    else if (key == "devid")
        device_id_ = number(cursor.word(), "device id", 0, 0xffff);
    else if (key == "sysimgguid")
        system_guid_ = number(cursor.word(), "GUID", 0);
    else if (key == "width")
        masks_.width = width_mask(cursor);
    else if (key == "speed")
        masks_.speed = speed_mask(cursor);
    else if (key == "extspeed")
        masks_.extended = extended_mask(cursor);
    else
        return false;
    return true;
}

void HeaderSettings::read_guid(NodeType type, bool is_relative, Cursor cursor) {
    cursor.skip("+");
    const Guid value = number(cursor.word(), "GUID", 0);
    port_guid_ = cursor.optional_guid();
    Numbering& numbering = numberings_[type];
    if (!is_relative) numbering.base = value;
    numbering.next = numbering.base + (is_relative ? value : 0);
    numbering.is_given = true;
}

void HeaderSettings::apply(Record& record) {
    DeviceSpec& spec = record.spec;
    spec.vendor = vendor_;
    spec.device_id = device_id_;
    spec.system_guid = std::exchange(system_guid_, 0);
    record.port_guid = std::exchange(port_guid_, 0);

    Numbering& numbering = numberings_[spec.type];
    spec.guid = numbering.next;
    numbering.next += record.is_switch() ? 1 : spec.ports + 1;
    const bool is_given = std::exchange(numbering.is_given, false);
    const auto identity = identity_in(record.id);
    if (!identity || identity->guid == 0) return;
    // ibdiagnet writes the system image GUID where ibnetdiscover has the node's.
    const bool is_chassis_guid =
        record.port_guid == identity->guid || (spec.guid == spec.system_guid && spec.guid != record.port_guid);
    if (is_given && is_chassis_guid && spec.system_guid == 0) spec.system_guid = spec.guid;
    if (!is_given || is_chassis_guid) spec.guid = identity->guid;
}

RateMasks with_port_options(RateMasks masks, std::string_view options) {
    for (const std::string_view option : split(options, " \t,;")) {
        Cursor cursor(option);
        if (cursor.skip("w="))
            masks.width = width_mask(cursor);
        else if (cursor.skip("s="))
            masks.speed = speed_mask(cursor);
        else if (cursor.skip("e="))
            masks.extended = extended_mask(cursor);
    }
    return masks;
}

}  // namespace weft::dump
