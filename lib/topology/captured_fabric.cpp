#include "topology/captured_fabric.hpp"

#include <boost/algorithm/hex.hpp>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "topology/builder.hpp"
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

CaptureJson capture_device(const Node& node) {
    CaptureJson device{{"guid", guid_text(node.guid)}, {"ports", CaptureJson::array()}};
    if (!node.mapped_name.empty()) device["name"] = node.mapped_name;
    if (node.is_switch()) device["switch_info"] = in_hexadecimal(node.switch_info.bytes);
    if (node.likely_lft()) device["lft"] = in_hexadecimal(*node.likely_lft());
    for (std::size_t number = 0; number < node.ports.size(); ++number) {
        const Port& port = node.ports[number];
        if (!port.known) continue;
        Attribute info = port.info;
        info.set_wide(IB_PORT_MKEY_F, 0);
        CaptureJson entry{{"port", number}, {"port_info", in_hexadecimal(info.bytes)}};
        if (port.pkeys) entry["pkeys"] = *port.pkeys;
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

void restore_device(Fabric& fabric, const CaptureJson& device) {
    const std::string guid = device.at("guid");
    const NodeId id = fabric.find(parse_number(guid).value_or(0));
    if (id == kNoNode) fail("the device {} is not in its topology", quote(guid));
    Node& node = fabric[id];
    node.mapped_name = printable(device.value("name", ""));
    for (const CaptureJson& port : device.at("ports"))
        restore_port(node.ports.at(port.at("port")).info, captured_attribute(port.at("port_info")));
    if (!node.is_switch()) return;
    const Attribute info = captured_attribute(device.at("switch_info"));
    const unsigned capacity = std::clamp(info[IB_SW_LINEAR_FDB_CAP_F], 64U, kFullLftCapacity);
    node.switch_info.set(IB_SW_LINEAR_FDB_CAP_F, capacity);
    if (!device.contains("lft")) return;
    node.switch_info.set(IB_SW_LINEAR_FDB_TOP_F, std::min(info[IB_SW_LINEAR_FDB_TOP_F], capacity - 1));
    node.lft = std::make_shared<const Bytes>(captured_bytes(device["lft"], kFullLftCapacity));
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
