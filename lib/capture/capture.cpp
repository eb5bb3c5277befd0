#include "capture/capture.hpp"

#include <nlohmann/json.hpp>

#include <filesystem>
#include <regex>

#include "config/option.hpp"
#include "config/writer.hpp"
#include "policy/jobs.hpp"
#include "state/codec.hpp"
#include "state/files.hpp"
#include "topology/captured_fabric.hpp"

namespace weft {
namespace {

using Json = nlohmann::ordered_json;

/// The files that the manager reads itself. Those of the engines come with their options.
constexpr std::array<std::string_view, 4> kOwnFiles{"partition_config_file", "qos_policy_file", "prefix_routes_file",
                                                    "node_name_map_name"};
/// Settings about the machine that the manager ran on.
constexpr auto kLocalKeys = std::to_array<std::string_view>(
    {"guid", "log_file", "log_max_size", "dump_files_dir", "sa_db_file", "plugin_directory", "daemon", "console",
     "console_port", "http_listen", "http_hosts", "manager_secret_file", "ufm_listen", "ufm_certificate_file",
     "ufm_private_key_file", "ufm_users_file", "history_dir", "expected_topology"});

bool names_input_file(const config::Option& option) {
    return option.value.kind == config::Kind::guid_file || option.value.kind == config::Kind::text_file ||
           std::ranges::count(kOwnFiles, option.key) > 0;
}

Json input_files(const Settings& settings) {
    Json files = Json::object();
    for (const routing::Option& option : settings.routing.options)
        if (option.file_text) files[option.key] = *option.file_text;
    for (const std::string_view key : kOwnFiles) {
        const std::string path = config::find_option(key)->value.show(settings);
        std::error_code unreadable;
        if (std::filesystem::is_regular_file(path, unreadable))
            files[std::string(key)] = read_text_file(path, kLargestCapture).text;
    }
    return files;
}

Json stored_state(const Status& status) {
    Json files = Json::object();
    const auto add = [&]<typename Record>(const Record& record) {
        files[Codec<Record>::file_name(status.port.guid)] = Codec<Record>::encode(record);
    };
    if (status.routing && status.snapshot->tables()) add(*status.routing);
    add(*status.settings->partitions);
    add(*status.steering);
    if (status.jobs && !status.jobs->all.empty()) add(*status.jobs);
    return files;
}

Json held_places(const Avoided& held) {
    Json places = Json::array();
    for (const Guid node : held.nodes) places.push_back({{"guid", guid_text(node)}, {"port", 0}});
    for (const auto& [node, port] : held.links) places.push_back({{"guid", guid_text(node)}, {"port", port}});
    return places;
}

std::string without_shared_objects(std::string_view engines) {
    std::vector<std::string> names;
    for (const std::string_view engine : split(engines, ", ")) names.push_back(std::filesystem::path(engine).stem());
    return join(names, ",");
}

void put_file(Files& store, const std::string& name, const std::string& text) {
    store.update(name, [text](const TextFile&) { return text; });
}

}  // namespace

Json make_capture(const Status& status) {
    Json capture = capture_devices(status.snapshot->fabric());
    capture["summary"] = status.summary;
    capture["problems"] = status.problems;
    capture["settings"] = config::public_settings(*status.settings);
    capture["files"] = input_files(*status.settings);
    capture["state"] = stored_state(status);
    capture["held"] = held_places(status.held);
    return capture;
}

std::string unpack_capture(const Json& capture, const std::string& source, const std::string& directory) try {
    DirectoryFiles store(directory);
    const std::regex state_name("weft-(routing|partitions|steering|jobs)-[0-9a-f]{16}\\.json");
    for (const auto& file : capture.at("state").items())
        if (file.key().size() < 64 && std::regex_match(file.key(), state_name))
            put_file(store, file.key(), file.value());

    std::string configuration;
    for (const std::string_view key : kOwnFiles) configuration += fmt::format("{} (null)\n", key);
    const TextFile settings{source, capture.at("settings")};
    for (const Line& line : settings.lines()) {
        const std::string key(split(line.text).front());
        const config::Option* option = config::find_option(key);
        if (!option || !option->value.show || std::ranges::count(kLocalKeys, option->key) > 0) continue;
        std::string value(trim(line.text.substr(key.size())));
        if (value == "(null)" || value == option->value.show(Settings{})) value.clear();
        if (option->key == "routing_engine") value = without_shared_objects(value);
        if (names_input_file(*option)) {
            const bool is_there = capture.at("files").contains(option->key);
            if (is_there) put_file(store, "captured-" + option->key, capture["files"][option->key]);
            value = is_there ? fmt::format("{}/captured-{}", directory, option->key) : "";
        }
        for (const std::string_view item : split(value, option->value.kind == config::Kind::repeated ? "," : ""))
            configuration += fmt::format("{} {}\n", option->key, printable(item));
    }
    put_file(store, "captured-opensm.conf", configuration);
    return directory + "/captured-opensm.conf";
} catch (const Json::exception& error) {
    fail("{}: this is not a whole capture: {}", source, printable(error.what()));
}

}  // namespace weft
