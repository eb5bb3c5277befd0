// The part of the routing file that says where displaced routes belong.
#include <boost/algorithm/hex.hpp>

#include "routing/model/displaced.hpp"
#include "state/formats.hpp"

namespace weft {
namespace {

using routing::Displaced;

/// Two for the switch, then the port and the SL. A switch is given by how far down the list it is from the one before,
/// so that the routes to an absent host compress well in a copy.
constexpr std::size_t kEntryBytes = 4;

std::uint8_t stored_byte(const nlohmann::json& json, const char* key) {
    return stored_number<std::uint8_t>(json, key, UINT8_MAX);
}

void read_entries(Lid lid, const std::string& digits, Displaced& displaced) {
    Bytes bytes;
    boost::algorithm::unhex(digits, std::back_inserter(bytes));
    if (bytes.size() % kEntryBytes != 0) fail("a displaced entry is cut short");
    if (displaced.entries.size() + bytes.size() / kEntryBytes > Displaced::kMostEntries)
        fail("there are more than {} displaced entries", Displaced::kMostEntries);
    if (!displaced.entries.empty() && displaced.entries.back().lid >= lid) fail("the displaced LIDs are out of order");
    std::size_t next = 0;
    for (std::size_t first = 0; first < bytes.size(); first += kEntryBytes) {
        const std::size_t at = next + (bytes[first] << 8 | bytes[first + 1]);
        if (at >= displaced.switches.size() || bytes[first + 3] >= WEFT_SLS)
            fail("a displaced entry has a switch or an SL that does not exist");
        displaced.entries.push_back({lid, static_cast<std::uint16_t>(at), bytes[first + 2], bytes[first + 3]});
        next = at + 1;
    }
}

StoredJson json_of_entries(std::span<const Displaced::Entry> entries) {
    StoredJson lids = StoredJson::array();
    for (auto entry = entries.begin(); entry != entries.end();) {
        const Lid lid = entry->lid;
        Bytes bytes;
        for (unsigned next = 0; entry != entries.end() && entry->lid == lid; ++entry) {
            const unsigned skipped = entry->at - next;
            bytes.insert(bytes.end(), {static_cast<std::uint8_t>(skipped >> 8), static_cast<std::uint8_t>(skipped),
                                       entry->port, entry->sl});
            next = entry->at + 1;
        }
        std::string digits;
        boost::algorithm::hex_lower(bytes, std::back_inserter(digits));
        lids.push_back({{"lid", lid}, {"entries", std::move(digits)}});
    }
    return lids;
}

}  // namespace

std::shared_ptr<const Displaced> parse_displaced(const nlohmann::json& json) {
    Displaced displaced{.is_given_up = json.at("given_up")};
    for (const nlohmann::json& entry : stored_list(json, "switches")) {
        const Guid guid = stored_guid(entry.at("guid"));
        const bool is_in_order = displaced.switches.empty() || displaced.switches.back().guid < guid;
        if (!is_in_order || displaced.switches.size() > kMaxUnicastLid)
            fail("the switches with displaced entries are too many, or out of order");
        displaced.switches.push_back({guid, stored_byte(entry, "ports")});
    }
    for (const nlohmann::json& entry : stored_list(json, "lids"))
        read_entries(stored_number<Lid>(entry, "lid", kMaxUnicastLid), entry.at("entries"), displaced);
    for (const nlohmann::json& link : stored_list(json, "links"))
        displaced.links.push_back({stored_guid(link.at("switch")), stored_byte(link, "port"),
                                   stored_guid(link.at("peer")), stored_byte(link, "peer_port"),
                                   stored_number<std::uint32_t>(link, "mbps", UINT32_MAX),
                                   stored_number<std::uint8_t>(link, "vls", WEFT_SLS - 1), stored_byte(link, "class")});
    std::ranges::sort(displaced.links);
    for (const nlohmann::json& uplink : stored_list(json, "multicast_tree"))
        displaced.multicast_tree.push_back({stored_guid(uplink.at("switch")), stored_byte(uplink, "port")});
    return std::make_shared<const Displaced>(std::move(displaced));
}

StoredJson json_of(const Displaced& displaced) {
    StoredJson switches = StoredJson::array();
    for (const auto [guid, port_count] : displaced.switches)
        switches.push_back({{"guid", guid_text(guid)}, {"ports", port_count}});
    StoredJson links = StoredJson::array();
    for (const routing::LostLink& link : displaced.links)
        links.push_back({{"switch", guid_text(link.from)},
                         {"port", link.port},
                         {"peer", guid_text(link.to)},
                         {"peer_port", link.peer_port},
                         {"mbps", link.mbps},
                         {"vls", link.vls},
                         {"class", link.port_class}});
    StoredJson tree = StoredJson::array();
    for (const auto [guid, port] : displaced.multicast_tree)
        tree.push_back({{"switch", guid_text(guid)}, {"port", port}});
    return {{"given_up", displaced.is_given_up},
            {"links", std::move(links)},
            {"multicast_tree", std::move(tree)},
            {"switches", std::move(switches)},
            {"lids", json_of_entries(displaced.entries)}};
}

}  // namespace weft
