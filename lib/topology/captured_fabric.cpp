#include "topology/captured_fabric.hpp"

#include <boost/algorithm/hex.hpp>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "mad/xdr.hpp"
#include "model/virtual_ports.hpp"
#include "topology/builder.hpp"
#include "topology/features.hpp"
#include "topology/ibnetdiscover.hpp"

namespace weft {
namespace {

using CaptureJson = nlohmann::ordered_json;

std::string in_hexadecimal(ByteView bytes) {
    std::string text;
    text.reserve(2 * bytes.size());
    boost::algorithm::hex_lower(bytes.begin(), bytes.end(), std::back_inserter(text));
    return text;
}

Bytes captured_bytes(const CaptureJson& text, std::size_t most) {
    Bytes bytes;
    try {
        boost::algorithm::unhex(text.get_ref<const std::string&>(), std::back_inserter(bytes));
    } catch (const boost::algorithm::hex_decode_error&) {
        fail("a table or attribute is not hexadecimal");
    }
    if (bytes.size() > most) fail("a table or attribute has more than {} bytes", most);
    return bytes;
}

Attribute captured_attribute(const CaptureJson& text) {
    Attribute attribute;
    std::ranges::copy(captured_bytes(text, attribute.bytes.size()), attribute.bytes.begin());
    return attribute;
}

unsigned captured_number(const CaptureJson& value, unsigned most) {
    if (!value.is_number_unsigned() || value > most) fail("expected a number up to {}", most);
    return value;
}

std::vector<std::uint16_t> captured_words(const CaptureJson& list, std::size_t most) {
    if (!list.is_array() || list.size() > most) fail("expected a list of at most {} numbers", most);
    std::vector<std::uint16_t> words;
    for (const CaptureJson& word : list) words.push_back(captured_number(word, 0xffff));
    return words;
}

Guid captured_guid(const CaptureJson& text) {
    const auto guid = parse_number(text.get_ref<const std::string&>());
    if (!guid) fail("a virtual port's GUID is not a number");
    return *guid;
}

/// A description is in hexadecimal, since a tenant chooses it and it need not be text.
CaptureJson capture_virtualization(const Virtualization& virtualization) {
    CaptureJson ports = CaptureJson::array();
    for (const VirtualPort& port : virtualization.ports) {
        ports.push_back({{"index", port.index},
                         {"guid", guid_text(port.guid)},
                         {"node_guid", guid_text(port.node_guid)},
                         {"description", in_hexadecimal(Bytes(port.description.begin(), port.description.end()))},
                         {"active", port.state == PortState::active},
                         {"needs_lid", port.needs_lid},
                         {"lid", port.lid},
                         {"lid_index", port.lid_index},
                         {"capabilities", port.capabilities},
                         {"partition_cap", port.partition_cap}});
        if (port.pkeys) ports.back()["pkeys"] = *port.pkeys;
    }
    return {{"info", in_hexadecimal(virtualization.info.bytes)}, {"ports", std::move(ports)}};
}

/// Null if they were unknown.
PKeyTable captured_pkeys(const CaptureJson& port) {
    if (!port.contains("pkeys")) return nullptr;
    return std::make_shared<const std::vector<std::uint16_t>>(captured_words(port["pkeys"], 0xffff));
}

Virtualization captured_virtualization(const CaptureJson& captured) {
    Virtualization virtualization{captured_attribute(captured.at("info"))};
    for (const CaptureJson& entry : captured.at("ports")) {
        const auto word = [&](const char* key) -> std::uint16_t { return captured_number(entry.at(key), 0xffff); };
        const Bytes description = captured_bytes(entry.at("description"), kLongestDescription);
        if (word("index") <= (virtualization.ports.empty() ? 0 : virtualization.ports.back().index))
            fail("the virtual ports are not in order");
        VirtualPort port{.index = word("index"),
                         .guid = captured_guid(entry.at("guid")),
                         .node_guid = captured_guid(entry.at("node_guid")),
                         .description = {description.begin(), description.end()},
                         .state = entry.at("active").get<bool>() ? PortState::active : PortState::init,
                         .needs_lid = entry.at("needs_lid").get<bool>(),
                         .lid = word("lid"),
                         .lid_index = word("lid_index"),
                         .capabilities = word("capabilities"),
                         .partition_cap = word("partition_cap")};
        port.pkeys = captured_pkeys(entry);
        virtualization.ports.push_back(std::move(port));
    }
    return virtualization;
}

/// The entries are two bytes each, in hexadecimal.
CaptureJson capture_groups(const routing::Groups& groups) {
    CaptureJson lists = CaptureJson::array();
    for (const routing::PortSet& ports : groups.ports) {
        lists.push_back(CaptureJson::array());
        for (std::size_t number = 0; number < ports.size(); ++number)
            if (ports[number]) lists.back().push_back(number);
    }
    Bytes entries;
    for (std::size_t lid = 0; groups.entries && lid < groups.entries->size(); ++lid) {
        entries.push_back(groups.entry(lid) >> 8);
        entries.push_back(groups.entry(lid) & 0xff);
    }
    return {{"ports", std::move(lists)}, {"entries", in_hexadecimal(entries)}};
}

routing::GroupRow captured_groups(const CaptureJson& captured) {
    routing::Groups groups;
    if (captured.at("ports").size() > kMostGroups + 1) fail("a switch has more than {} groups", kMostGroups + 1);
    for (const CaptureJson& list : captured.at("ports")) {
        routing::PortSet& ports = groups.ports.emplace_back();
        for (const CaptureJson& number : list) ports.set(captured_number(number, ports.size() - 1));
    }
    const Bytes bytes = captured_bytes(captured.at("entries"), std::size_t{2} * kFullLftCapacity);
    std::vector<std::uint16_t> entries(bytes.size() / 2);
    for (std::size_t lid = 0; lid < entries.size(); ++lid) entries[lid] = bytes[2 * lid] << 8 | bytes[2 * lid + 1];
    groups.entries = std::make_shared<const std::vector<std::uint16_t>>(std::move(entries));
    return std::make_shared<const routing::Groups>(std::move(groups));
}

CaptureJson capture_device(const Node& node) {
    CaptureJson device{{"guid", guid_text(node.guid)}, {"ports", CaptureJson::array()}};
    if (!node.mapped_name.empty()) device["name"] = node.mapped_name;
    if (node.is_switch()) device["switch_info"] = in_hexadecimal(node.switch_info.bytes);
    if (node.likely_lft()) device["lft"] = in_hexadecimal(*node.likely_lft());
    if (node.ar_info && *node.ar_info != Attribute{}) device["ar_info"] = in_hexadecimal(node.ar_info->bytes);
    if (node.groups) device["groups"] = capture_groups(*node.groups);
    for (std::size_t number = 0; number < node.ports.size(); ++number) {
        const Port& port = node.ports[number];
        if (!port.known) continue;
        Attribute info = port.info;
        info.set_wide(IB_PORT_MKEY_F, 0);
        CaptureJson entry{{"port", number}, {"port_info", in_hexadecimal(info.bytes)}};
        if (port.pkeys) entry["pkeys"] = *port.pkeys;
        if (port.virtualization) entry["virtualization"] = capture_virtualization(*port.virtualization);
        if (port.takes_reordered) entry["reordered_sls"] = port.reordered_sls;
        device["ports"].push_back(std::move(entry));
    }
    return device;
}

void restore_port(Attribute& info, const Attribute& captured) {
    for (const MAD_FIELDS field : {IB_PORT_MTU_CAP_F, IB_PORT_VL_CAP_F})
        info.set(field, std::clamp(captured[field], 1U, 5U));
    for (const MAD_FIELDS field :
         {IB_PORT_LINK_WIDTH_SUPPORTED_F, IB_PORT_LINK_SPEED_SUPPORTED_F, IB_PORT_LINK_SPEED_EXT_SUPPORTED_F})
        info.set(field, info[field] | captured[field]);
    info.set(IB_PORT_SMSL_F, captured[IB_PORT_SMSL_F]);
}

/// A link that runs below XDR may be able to do more.
void restore_xdr(Node& node, std::size_t number, const Attribute& captured, const Attribute& captured_end_port) {
    if (!speed2::is_valid(captured_end_port)) return;
    Attribute& end_port = node.ports[node.is_switch() ? 0 : number].info;
    end_port.set(IB_PORT_CAPMASK_F, end_port[IB_PORT_CAPMASK_F] | capability::kExtendedSpeeds | capability::kMask2);
    end_port.set(IB_PORT_CAPMASK2_F, end_port[IB_PORT_CAPMASK2_F] | capability::kExtendedSpeeds2 |
                                         (captured_end_port[IB_PORT_CAPMASK2_F] & capability::kXdr));
    auto& bytes = node.ports[number].info.bytes;
    speed2::kSupported.write(bytes, speed2::kSupported.read(bytes) | speed2::kSupported.read(captured.bytes));
}

void restore_host_port(Port& port, const CaptureJson& captured) {
    if (captured.contains("virtualization"))
        give_virtualization(port, captured_virtualization(captured["virtualization"]));
    if (!captured.contains("reordered_sls")) return;
    port.takes_reordered = true;
    port.written.reordering_known = true;
    port.reordered_sls = captured_number(captured["reordered_sls"], 0xffff);
}

void restore_device(Fabric& fabric, const CaptureJson& device) {
    const std::string guid = device.at("guid");
    const NodeId id = fabric.find(parse_number(guid).value_or(0));
    if (id == kNoNode) fail("the device {} is not in its topology", quote(guid));
    Node& node = fabric[id];
    node.mapped_name = printable(device.value("name", ""));
    Attribute end_port_info;
    for (const CaptureJson& port : device.at("ports")) {
        const std::size_t number = port.at("port");
        const Attribute port_info = captured_attribute(port.at("port_info"));
        if (number == 0 || !node.is_switch()) end_port_info = port_info;
        restore_port(node.ports.at(number).info, port_info);
        node.ports[number].pkeys = captured_pkeys(port);
        restore_xdr(node, number, port_info, end_port_info);
        if (!node.is_switch()) restore_host_port(node.ports[number], port);
    }
    if (!node.is_switch()) return;
    if (device.contains("ar_info"))
        node.ar_info = std::make_shared<const Attribute>(captured_attribute(device["ar_info"]));
    const Attribute info = captured_attribute(device.at("switch_info"));
    const unsigned capacity = std::clamp(info[IB_SW_LINEAR_FDB_CAP_F], 64U, kFullLftCapacity);
    node.switch_info.set(IB_SW_LINEAR_FDB_CAP_F, capacity);
    if (!device.contains("lft")) return;
    node.switch_info.set(IB_SW_LINEAR_FDB_TOP_F, std::min(info[IB_SW_LINEAR_FDB_TOP_F], capacity - 1));
    node.lft = std::make_shared<const Bytes>(captured_bytes(device["lft"], kFullLftCapacity));
    if (device.contains("groups")) node.groups = captured_groups(device["groups"]);
}

}  // namespace

CaptureJson capture_devices(const Fabric& fabric) {
    CaptureJson devices = CaptureJson::array();
    for (const Node& node : fabric.nodes) devices.push_back(capture_device(node));
    return {{"format", kCaptureFormat}, {"topology", to_ibnetdiscover(fabric)}, {"devices", std::move(devices)}};
}

CaptureJson parse_capture(const TextFile& file) try {
    CaptureJson capture = CaptureJson::parse(file.text);
    if (capture.at("format") != kCaptureFormat) fail("{}: this capture is from a later release", file.name);
    return capture;
} catch (const CaptureJson::exception& error) {
    fail("{}: this is not a whole capture: {}", file.name, printable(error.what()));
}

Fabric captured_fabric(const CaptureJson& capture, const std::string& source) try {
    DumpedFabric dumped = read_ibnetdiscover({"its topology", capture.at("topology")});
    // Weft wrote it whole, so a gap is damage.
    if (!dumped.warnings.empty()) fail("{}", dumped.warnings.front());
    Fabric fabric = std::move(dumped.fabric);
    for (const CaptureJson& device : capture.at("devices")) restore_device(fabric, device);
    return fabric;
} catch (const std::exception& error) {
    fail("{}: {}", source, printable(error.what()));
}

}  // namespace weft
