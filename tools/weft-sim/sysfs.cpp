#include "tools/weft-sim/sysfs.hpp"

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/replace_file.hpp"
#include "base/text.hpp"

namespace weft::sim {
namespace {

using Files = std::vector<std::pair<std::string, std::string>>;
constexpr std::string_view kDeviceName = "sim0";

std::string in_groups(std::uint64_t value) {
    return fmt::format("{:04x}:{:04x}:{:04x}:{:04x}", value >> 48, value >> 32 & 0xffff, value >> 16 & 0xffff,
                       value & 0xffff);
}

std::string numbered(unsigned value, std::initializer_list<std::string_view> names) {
    return fmt::format("{}: {}", value, value < names.size() ? names.begin()[value] : "<unknown>");
}

std::string rate_text(LinkRate rate) {
    const std::string text = rate.text();
    return fmt::format("{:g} Gb/sec ({}X {})", rate.mbps() / 1000.0, rate.lanes, text.substr(text.find('x') + 1));
}

Files port_files(const Network& network, PortRef port) {
    const Fabric& fabric = network.fabric();
    const Attribute& info = fabric[port].info;
    Files files{
        {"lid", fmt::format("{:#x}", info[IB_PORT_LID_F])},
        {"lid_mask_count", std::to_string(info[IB_PORT_LMC_F])},
        {"sm_lid", fmt::format("{:#x}", info[IB_PORT_SMLID_F])},
        {"sm_sl", std::to_string(info[IB_PORT_SMSL_F])},
        {"state", numbered(info[IB_PORT_STATE_F], {"NOP", "DOWN", "INIT", "ARMED", "ACTIVE"})},
        {"phys_state", numbered(info[IB_PORT_PHYS_STATE_F],
                                {"<unknown>", "Sleep", "Polling", "Disabled", "PortConfigurationTraining", "LinkUp"})},
        {"rate", rate_text(fabric.rate(port))},
        {"cap_mask", fmt::format("{:#010x}", info[IB_PORT_CAPMASK_F])},
        {"link_layer", "InfiniBand"},
    };
    const std::vector<Guid> guids = network.guids(port);
    for (std::size_t slot = 0; slot < guids.size(); ++slot)
        files.emplace_back(fmt::format("gids/{}", slot),
                           in_groups(info.wide(IB_PORT_GID_PREFIX_F)) + ":" + in_groups(guids[slot]));
    const std::vector<std::uint16_t>& pkeys = network.pkeys(port);
    for (std::size_t slot = 0; slot < fabric[port.node].info[IB_NODE_PARTITION_CAP_F]; ++slot)
        files.emplace_back(fmt::format("pkeys/{}", slot),
                           fmt::format("{:#06x}", slot < pkeys.size() ? pkeys[slot] : 0));
    return files;
}

Files device_files(const Node& node) {
    return {
        {"node_type", numbered(static_cast<unsigned>(node.type), {"<unknown>", "CA", "switch", "router"})},
        {"node_guid", in_groups(node.guid)},
        {"sys_image_guid", in_groups(node.info.wide(IB_NODE_SYSTEM_GUID_F))},
        {"node_desc", node.description},
        {"hca_type", fmt::format("MT{}", node.info[IB_NODE_DEVID_F])},
        {"hw_rev", fmt::format("{:#x}", node.info[IB_NODE_REVISION_F])},
        {"fw_ver", "0.0.0"},
    };
}

Files node_files(const Network& network, NodeId node) {
    Files all{{"sys/class/infiniband_mad/abi_version", "5"}};
    const auto add = [&](const std::string& folder, const Files& files) {
        for (const auto& [name, line] : files) all.emplace_back(folder + name, line);
    };
    add(fmt::format("sys/class/infiniband/{}/", kDeviceName), device_files(network.fabric()[node]));
    unsigned number = 0;
    for (const PortRef port : umad_ports(network.fabric(), node)) {
        add(fmt::format("sys/class/infiniband/{}/ports/{}/", kDeviceName, port.number), port_files(network, port));
        for (const std::string_view kind : {"umad", "issm"}) {
            add(fmt::format("sys/class/infiniband_mad/{}{}/", kind, number),
                {{"ibdev", std::string(kDeviceName)}, {"port", std::to_string(port.number)}});
            all.emplace_back(fmt::format("dev/infiniband/{}{}", kind, number), "");
        }
        ++number;
    }
    return all;
}

/// Of all that the files show. A program opens hundreds of them in a row, and each open asks for a refresh.
std::uint64_t fingerprint_of(const Network& network, NodeId node) {
    const Fabric& fabric = network.fabric();
    Digest digest;
    digest.add(fabric[node].info.bytes).add(fabric[node].description);
    for (const PortRef port : umad_ports(fabric, node)) {
        digest.add(fabric[port].info.bytes).add(fabric.rate(port).text());
        for (const Guid guid : network.guids(port)) digest.add(guid);
        for (const std::uint16_t pkey : network.pkeys(port)) digest.add(pkey);
    }
    return digest.value();
}

}  // namespace

std::vector<PortRef> umad_ports(const Fabric& fabric, NodeId node) {
    if (fabric[node].is_switch()) return {{node, 0}};
    std::vector<PortRef> ports;
    for (unsigned number = 1; number <= fabric[node].port_count(); ++number)
        ports.push_back({node, static_cast<std::uint8_t>(number)});
    return ports;
}

Sysfs::Sysfs(const Network& network, std::filesystem::path directory)
    : network_(network), directory_(std::move(directory)) {}

std::filesystem::path Sysfs::refresh(NodeId node) {
    std::filesystem::path root = directory_ / guid_text(network_.fabric()[node].guid);
    const std::uint64_t fingerprint = fingerprint_of(network_, node);
    if (shown_[node] == fingerprint) return root;
    std::map<std::string, std::string>& written = written_[node];
    for (const auto& [name, line] : node_files(network_, node)) {
        const auto held = written.find(name);
        if (held != written.end() && held->second == line) continue;
        const std::filesystem::path path = root / name;
        std::filesystem::create_directories(path.parent_path());
        // Programs count the files of a folder, so the temporary one is made elsewhere.
        replace_file(path, line + '\n', {.temporary_directory = directory_});
        written[name] = line;
    }
    shown_[node] = fingerprint;
    return root;
}

}  // namespace weft::sim
