#include "reports/request.hpp"

#include "mad/sm_state_words.hpp"
#include "model/lookup.hpp"
#include "reports/times.hpp"

namespace weft::control {
namespace {

/// Over HTTP, a number comes as text.
std::optional<std::string> field_as_text(const Json& fields, const char* name) {
    const auto field = fields.find(name);
    if (field == fields.end()) return std::nullopt;
    if (field->is_number()) return field->dump();
    return field->is_string() ? field->get<std::string>() : field->type_name();
}

}  // namespace

std::string Request::text(const char* name) const {
    const auto field = fields.find(name);
    if (field == fields.end() || !field->is_string()) fail("the request needs the string \"{}\"", name);
    return field->get<std::string>();
}

const Snapshot& Request::subnet() const {
    if (!status.snapshot) fail("the subnet is not known yet ({})", status.summary);
    return *status.snapshot;
}

const Snapshot& Request::routed_subnet() const {
    if (!subnet().tables() && status.is_past && status.state != SmState::master)
        fail("this manager was not the master at {}, and knew no routes; ask the one that was",
             zoned_date_text(status.time));
    if (!subnet().tables()) fail("only a master knows the routes ({})", status.summary);
    return subnet();
}

const history::Reader& Request::history() const {
    if (!status.history) fail("no history is kept here, so only the present is known; see history_days");
    return *status.history;
}

std::optional<WallTime> Request::moment(const char* name) const {
    const std::optional<std::string> given = field_as_text(fields, name);
    return given ? std::optional(parse_end_time(*given, status.time)) : std::nullopt;
}

history::Period Request::period() const {
    const auto [since, until] =
        parse_period(field_as_text(fields, "since"), field_as_text(fields, "until"), status.time);
    return {since, until};
}

unsigned Request::count_or(const char* name, unsigned otherwise, unsigned most) const {
    const std::optional<std::string> given = field_as_text(fields, name);
    if (!given) return otherwise;
    const std::uint64_t count = parse_number(*given, 10).value_or(0);
    if (count == 0 || count > most) fail("\"{}\" is a number from 1 to {}, not {}", name, most, quote(*given));
    return count;
}

PortRef find_link_or_switch(const Fabric& fabric, std::string_view text) {
    if (const auto port = find_numbered_port(fabric, text)) {
        if (port->number == 0 && !fabric[port->node].is_switch()) fail("{} has no port 0", fabric[port->node].name());
        return *port;
    }
    return find_end_port(fabric, text);
}

std::string operand_for(const Fabric& fabric, PortRef port) {
    const Node& node = fabric[port.node];
    const std::string name = node.name();
    const bool is_unique = std::ranges::count(fabric.nodes, name, &Node::name) == 1;
    const bool is_usable =
        is_unique && !name.starts_with('-') && !parse_number(name) && name.find_first_of("'\\") == std::string::npos;
    const std::string text =
        (is_usable ? name : guid_text(node.guid)) + (port.number ? fmt::format(":{}", port.number) : "");
    const bool is_plain = std::ranges::all_of(
        text, [](unsigned char letter) { return std::isalnum(letter) || std::strchr("-_.:/", letter); });
    return is_plain ? text : "'" + text + "'";
}

std::string port_owner(const Snapshot& snapshot, Guid guid) {
    const EndPort* port = snapshot.end_port_table().by_guid(guid);
    if (!port) return guid_text(guid);
    const Fabric& fabric = snapshot.fabric();
    return port->virtual_port ? title_of(fabric, {port->physical, port->virtual_port})
                              : fabric[port->physical.node].name();
}

std::string some_names(const Fabric& fabric, const std::vector<PortRef>& ports) {
    constexpr std::size_t kMostNamed = 4;
    std::vector<std::string> names;
    names.reserve(ports.size());
    for (const PortRef port : ports) names.push_back(fabric[port.node].name());
    std::ranges::sort(names, NaturalOrder{});
    return join_some(std::move(names), kMostNamed);
}

const char* word_for(SmState state) { return words_for(state).api; }

const char* word_for(PortState state) {
    switch (state) {
        case PortState::init: return "init";
        case PortState::armed: return "armed";
        case PortState::active: return "active";
        default: return "down";
    }
}

const char* word_for(NodeType type) {
    if (type == NodeType::switch_node) return "switch";
    return type == NodeType::router ? "router" : "adapter";
}

Json object_with_room(std::size_t members) {
    Json object = Json::object();
    object.get_ref<Json::object_t&>().reserve(members);
    return object;
}

Json named_place(Place place, const std::string& name) {
    Json end = object_with_room(3);
    end["name"] = name;
    end["guid"] = guid_text(place.first);
    end["port"] = place.second;
    return end;
}

Json link_end(const Fabric& fabric, PortRef port) { return named_place(fabric.place(port), fabric[port.node].name()); }

Json virtual_port_report(const Fabric& fabric, const HostedPort& hosted) {
    const VirtualPort& port = *hosted.port;
    return {{"index", port.index},
            {"name", name_of(port)},
            {"guid", guid_text(port.guid)},
            {"node_guid", guid_text(port.node_guid)},
            {"state", hosted.is_in_service ? "active" : "waiting"},
            {"lid", lid_of(fabric, hosted)},
            {"has_own_lid", port.needs_lid}};
}

std::vector<PortRef> cables_of(const Fabric& fabric) {
    const auto rank = [&](PortRef port) {
        return std::tuple{!fabric[port.node].is_switch(), std::string_view(fabric[port.node].description),
                          fabric[port.node].guid, port.number};
    };
    std::vector<PortRef> cables;
    for (NodeId node = 0; node < fabric.nodes.size(); ++node)
        for (const PortRef port : fabric.linked_ports(node))
            if (rank(port) < rank(fabric[port].peer)) cables.push_back(port);
    return cables;
}

}  // namespace weft::control
