// A large fabric has tens of thousands of cables, so each node has one line of text for its own.
#include <set>

#include "model/hardware.hpp"
#include "state/formats.hpp"

namespace weft {
namespace {

/// The year 10889.
constexpr std::uint64_t kLatestHardwareTime = std::uint64_t{1} << 48;
constexpr std::size_t kLongestSeenName = 4096;

std::uint64_t number_in_word(std::string_view word, int base, std::uint64_t most) {
    const auto number = parse_number(word, base);
    if (!number || *number > most) fail("{} is out of range", quote(word));
    return *number;
}

WallTime time_in_word(std::string_view word) {
    return WallTime(std::chrono::milliseconds(number_in_word(word, 10, kLatestHardwareTime)));
}

std::int64_t stored_ms(WallTime time) { return std::max<std::int64_t>(time.time_since_epoch().count(), 0); }

/// Calls `read` with the fields of each word of an optional string.
template <typename Read>
void read_words(const nlohmann::json& object, const char* key, std::size_t least_fields, Read read) {
    if (!object.contains(key)) return;
    for (const std::string_view word : split(object.at(key).get_ref<const std::string&>())) {
        const std::vector<std::string_view> fields = split(word, ":");
        if (fields.size() < least_fields) fail("{} in {} is cut short", quote(word), key);
        read(fields);
    }
}

std::uint8_t port_in_word(std::string_view word) {
    const auto port = static_cast<std::uint8_t>(number_in_word(word, 10, kManagerPort - 1));
    if (port == 0) fail("port 0 has no cable");
    return port;
}

PortGuids read_port_guids(const nlohmann::json& node, const char* key) {
    PortGuids ports;
    read_words(node, key, 2,
               [&](const auto& fields) { ports[port_in_word(fields[0])] = number_in_word(fields[1], 16, UINT64_MAX); });
    return ports;
}

std::optional<WallTime> read_seen_time(const nlohmann::json& node, const char* key) {
    if (!node.contains(key)) return std::nullopt;
    return stored_time(node, key, kLatestHardwareTime);
}

SeenNode read_seen_node(const nlohmann::json& json) {
    SeenNode node{.name = json.at("name").get<std::string>(),
                  .gone = read_seen_time(json, "gone_ms"),
                  .arrived = read_seen_time(json, "arrived_ms"),
                  .ports = read_port_guids(json, "ports"),
                  .former_ports = read_port_guids(json, "former_ports")};
    // The record may come from another manager, and its names go to terminals.
    const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~'; };
    if (!std::ranges::all_of(node.name, is_plain)) node.name = printable(node.name);
    node.name.resize(std::min(node.name.size(), kLongestSeenName));
    if (json.contains("type")) node.type = static_cast<NodeType>(stored_number<unsigned>(json, "type", 3));
    return node;
}

void write_port_guids(const PortGuids& ports, const char* key, StoredJson& json) {
    std::vector<std::string> words;
    words.reserve(ports.size());
    for (const auto& [number, guid] : ports) words.push_back(fmt::format("{}:{:x}", number, guid));
    if (!words.empty()) json[key] = join(words, " ");
}

StoredJson json_of_seen_node(Guid guid, const SeenNode& node) {
    StoredJson json{{"guid", guid_text(guid)}, {"name", node.name}};
    if (node.type != NodeType::adapter) json["type"] = static_cast<unsigned>(node.type);
    if (node.gone) json["gone_ms"] = stored_ms(*node.gone);
    if (node.arrived) json["arrived_ms"] = stored_ms(*node.arrived);
    write_port_guids(node.ports, "ports", json);
    write_port_guids(node.former_ports, "former_ports", json);
    return json;
}

void check_seen_cables(const Hardware& hardware) {
    std::set<Place> ends;
    for (const auto& [near, cable] : hardware.cables) {
        if (!hardware.nodes.contains(cable.far.first))
            fail("a cable leads to {}, which is not listed", guid_text(cable.far.first));
        if (cable.far <= near) fail("the cable at {} is not listed by its lower end", hardware.name(near));
        for (const Place& end : {near, cable.far})
            if (!ends.insert(end).second) fail("{} has two cables", hardware.name(end));
    }
}

}  // namespace

void read_fields(const nlohmann::json& json, Hardware& hardware) {
    for (const nlohmann::json& stored : stored_list(json, "nodes")) {
        const Guid guid = stored_guid(stored.at("guid"));
        hardware.nodes.emplace(guid, read_seen_node(stored));
        read_words(stored, "cables", 3, [&](const auto& fields) {
            SeenCable cable{{number_in_word(fields[1], 16, UINT64_MAX), port_in_word(fields[2])}};
            if (fields.size() > 3) cable.gone = time_in_word(fields[3]);
            cable.is_presumed = fields.size() > 4;
            hardware.cables.emplace(Place{guid, port_in_word(fields[0])}, cable);
        });
    }
    check_seen_cables(hardware);
    for (const nlohmann::json& stored : stored_list(json, "lost_managers")) {
        SeenNode manager = read_seen_node(stored);
        if (!manager.gone) fail("a lost manager has no gone_ms");
        hardware.lost_managers.emplace(stored_guid(stored.at("guid")), std::move(manager));
    }
    read_words(json, "dismissed", 3, [&](const auto& fields) {
        const Place place{number_in_word(fields[0], 16, UINT64_MAX), number_in_word(fields[1], 10, kManagerPort)};
        hardware.dismissed[place] = {time_in_word(fields[2]), fields.size() > 3};
    });
}

void write_fields(const Hardware& hardware, StoredJson& json) {
    StoredJson nodes = StoredJson::array();
    for (const auto& [guid, node] : hardware.nodes) {
        std::vector<std::string> cables;
        const auto last = hardware.cables.upper_bound({guid, kManagerPort});
        for (auto at = hardware.cables.lower_bound({guid, 0}); at != last; ++at) {
            const SeenCable& cable = at->second;
            cables.push_back(fmt::format("{}:{:x}:{}", at->first.second, cable.far.first, cable.far.second));
            if (cable.gone)
                cables.back() += fmt::format(":{}{}", stored_ms(*cable.gone), cable.is_presumed ? ":presumed" : "");
        }
        nodes.push_back(json_of_seen_node(guid, node));
        if (!cables.empty()) nodes.back()["cables"] = join(cables, " ");
    }
    json["nodes"] = std::move(nodes);
    json["lost_managers"] = StoredJson::array();
    for (const auto& [guid, manager] : hardware.lost_managers)
        json["lost_managers"].push_back(json_of_seen_node(guid, manager));
    std::vector<std::string> dismissed;
    dismissed.reserve(hardware.dismissed.size());
    for (const auto& [place, dismissal] : hardware.dismissed)
        dismissed.push_back(fmt::format("{:x}:{}:{}{}", place.first, place.second, stored_ms(dismissal.time),
                                        dismissal.is_void ? ":void" : ""));
    json["dismissed"] = join(dismissed, " ");
}

}  // namespace weft
