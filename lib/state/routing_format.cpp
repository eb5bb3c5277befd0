#include <boost/algorithm/hex.hpp>

#include <map>

#include "state/routing_jobs_format.hpp"

namespace weft {
namespace {

constexpr std::string_view kSlDigits = "0123456789abcdef";

PathSlRecord parse_path_sls(const nlohmann::json& json) {
    PathSlRecord record;
    for (const std::string guid : json.at("switches")) record.switches.push_back(parse_number(guid, 16).value_or(0));
    std::vector<Bytes> rows(record.switches.size());
    for (const auto& column : json.at("to")) {
        const std::string sls = column.at("sls");
        if (sls.size() != rows.size() || sls.find_first_not_of(kSlDigits) != std::string::npos)
            fail("path_sls needs one hexadecimal digit for each switch");
        for (const auto& number : column.at("lids")) {
            if (!number.is_number_unsigned() || number.get<std::uint64_t>() > kMaxUnicastLid)
                fail("path_sls has something that is not a unicast LID");
            const Lid lid = number;
            record.lids.push_back(lid);
            for (std::size_t source = 0; source < rows.size(); ++source) {
                if (rows[source].size() <= lid) rows[source].resize(lid + 1);
                rows[source][lid] = kSlDigits.find(sls[source]);
            }
        }
    }
    for (Bytes& row : rows) record.rows.push_back(std::make_shared<const Bytes>(std::move(row)));
    return record;
}

/// LIDs with the same SL from every switch share an entry, as all on one switch usually do.
nlohmann::ordered_json json_of(const PathSlRecord& record) {
    std::map<std::string, std::vector<Lid>> columns;
    for (const Lid lid : record.lids) {
        std::string sls;
        for (const auto& row : record.rows) sls += kSlDigits.at(row && lid < row->size() ? (*row)[lid] : 0);
        columns[sls].push_back(lid);
    }
    nlohmann::ordered_json json{{"switches", nlohmann::json::array()}, {"to", nlohmann::json::array()}};
    for (const Guid guid : record.switches) json["switches"].push_back(guid_text(guid));
    for (const auto& [sls, lids] : columns) json["to"].push_back({{"lids", lids}, {"sls", sls}});
    return json;
}

Bytes parse_digits(const std::string& digits) {
    if (digits.find_first_not_of(kSlDigits) != std::string::npos) fail("vl_maps needs hexadecimal digits");
    Bytes values;
    for (const char digit : digits) values.push_back(kSlDigits.find(digit));
    return values;
}

/// A switch has one digit for each port from 0 on, and a dash where that leads to no other switch.
VlMapRecord parse_vl_maps(const nlohmann::json& json) {
    VlMapRecord record{stored_number<std::uint32_t>(json, "classes", WEFT_PORT_CLASSES), parse_digits(json.at("maps"))};
    if (record.maps.size() != std::size_t{record.class_count} * record.class_count * WEFT_SLS)
        fail("vl_maps needs 16 VLs for each pair of classes");
    for (const nlohmann::json& entry : stored_list(json, "switches")) {
        const std::string classes = entry.at("ports");
        for (std::size_t port = 0; port < classes.size(); ++port) {
            if (classes[port] == '-') continue;
            if (port > UINT8_MAX || kSlDigits.find(classes[port]) >= record.class_count)
                fail("vl_maps has a port or a class that does not exist");
            record.port_classes[{stored_guid(entry.at("guid")), port}] = kSlDigits.find(classes[port]);
        }
    }
    return record;
}

StoredJson json_of(const VlMapRecord& record) {
    std::string maps;
    for (const std::uint8_t vl : record.maps) maps += kSlDigits.at(vl);
    std::map<Guid, std::string> ports;
    for (const auto& [place, port_class] : record.port_classes) {
        ports[place.first].resize(place.second, '-');
        ports[place.first] += kSlDigits.at(port_class);
    }
    StoredJson switches = StoredJson::array();
    for (const auto& [guid, classes] : ports) switches.push_back({{"guid", guid_text(guid)}, {"ports", classes}});
    return {{"classes", record.class_count}, {"maps", maps}, {"switches", std::move(switches)}};
}

}  // namespace

void read_fields(const nlohmann::json& json, RoutingRecord& record) try {
    record = {parse_number(json.at("fingerprint").get<std::string>(), 16).value_or(0),
              printable(json.at("engine").get<std::string>()), printable(json.at("explanation").get<std::string>()),
              json.at("uses_lanes"), json.at("foreign")};
    record.gives_groups = json.value("gives_groups", false);
    boost::algorithm::unhex(json.at("memo").get<std::string>(), std::back_inserter(record.memo));
    if (json.contains("path_sls")) record.path_sls = parse_path_sls(json.at("path_sls"));
    for (const auto& entry : json.value("passed_over", nlohmann::json::array()))
        record.passed_over.emplace_back(printable(entry.at("engine").get<std::string>()),
                                        printable(entry.at("reason").get<std::string>()));
    for (const auto& entry : json.value("multicast_tree", nlohmann::json::array())) {
        const auto guid = parse_number(entry.at("switch").get<std::string>(), 16);
        const auto& port = entry.at("port");
        if (!guid || !port.is_number_unsigned() || port.get<std::uint64_t>() > UINT8_MAX)
            fail("multicast_tree has something that is not a switch's port");
        record.multicast_tree.emplace_back(*guid, port.get<std::uint8_t>());
    }
    if (json.contains("left_to_host"))
        record.left_to_host = stored_number<std::uint32_t>(json, "left_to_host", UINT32_MAX);
    if (json.contains("vl_maps")) record.vl_maps = parse_vl_maps(json.at("vl_maps"));
    if (json.contains("displaced")) record.displaced = parse_displaced(json.at("displaced"));
    if (json.contains("job_routes"))
        record.job_routes = std::make_shared<const JobRouteRecords>(parse_job_routes(json.at("job_routes")));
} catch (const boost::algorithm::hex_decode_error&) {
    fail("the memo or a displaced or moved entry is not hexadecimal");
}

void write_fields(const RoutingRecord& record, StoredJson& json) {
    std::string memo;
    boost::algorithm::hex_lower(record.memo, std::back_inserter(memo));
    json.update({{"fingerprint", guid_text(record.fingerprint)},
                 {"engine", record.engine},
                 {"explanation", record.explanation},
                 {"uses_lanes", record.uses_lanes},
                 {"foreign", record.is_foreign},
                 {"memo", memo}});
    for (const auto& [engine, reason] : record.passed_over)
        json["passed_over"].push_back({{"engine", engine}, {"reason", reason}});
    for (const auto& [guid, port] : record.multicast_tree)
        json["multicast_tree"].push_back({{"switch", guid_text(guid)}, {"port", port}});
    if (!record.path_sls.switches.empty()) json["path_sls"] = json_of(record.path_sls);
    if (record.gives_groups) json["gives_groups"] = true;
    json["left_to_host"] = record.left_to_host;
    if (record.vl_maps.class_count > 0) json["vl_maps"] = json_of(record.vl_maps);
    if (record.displaced) json["displaced"] = json_of(*record.displaced);
    if (record.job_routes) json["job_routes"] = json_of(*record.job_routes);
}

}  // namespace weft
