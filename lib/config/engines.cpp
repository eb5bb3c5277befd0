#include "config/engines.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "config/adaptive_routing.hpp"
#include "config/hint_files.hpp"
#include "config/readers.hpp"

namespace weft::config {
namespace {

/// Without an engine, a site's hints were for OpenSM's default one.
void follow_port_hints(routing::RouterSettings& routing, const Assignments& assignments, Warnings& warnings) {
    const std::map<std::string, std::string_view> users{{"hop_weights_file", "minhop updn dnup sssp file"},
                                                        {"port_prof_ignore_file", "minhop updn dnup sssp file"},
                                                        {"port_search_ordering_file", "minhop updn dnup sssp file dor"},
                                                        {"ids_guid_file", "updn"},
                                                        {"lid_matrix_dump_file", "file"}};
    const bool is_chosen = !routing.engines.empty();
    for (const routing::Option& option : routing.options) {
        if (!users.contains(option.key)) continue;
        const auto engines = split(users.at(option.key));
        if (!is_chosen && engines.front() == "minhop") routing.engines = {"minhop"};
        if (std::ranges::find_first_of(routing.engines, engines) == routing.engines.end())
            warnings.push_back(last_assignment(assignments, option.key)
                                   ->message(fmt::format("only these engines use it: {}", users.at(option.key))));
    }
}

bool routes_a_torus(const routing::RouterSettings& routing) {
    return std::ranges::any_of(routing.engines, [](const std::string& engine) {
        return lower_case(std::filesystem::path(engine).stem().string()) == "torus-2qos";
    });
}

/// This file is no mere hint, since the SLs of running jobs follow from it.
std::optional<routing::Option> load_torus(routing::Option option, const Assignment* origin,
                                          const routing::RouterSettings& routing, const Settings* running) {
    const bool was_in_use = running && find_option(option.key)->value.show(*running) == option.value;
    // `opensm -c` writes that path into every file, torus or not.
    if (is_absent(option.value) && !was_in_use && is_stock_path(option.value, "torus-2QoS.conf")) return std::nullopt;
    try {
        option.file_text = read_text_file(option.value, kEngineFileLimit).text;
        return option;
    } catch (const Error& error) {
        if (!routes_a_torus(routing)) return std::nullopt;
        throw Error(origin ? origin->message(error.what()) : error.what());
    }
}

}  // namespace

void complete_routing(Settings& settings, const Assignments& assignments, const Settings* running, Warnings& warnings) {
    routing::RouterSettings& routing = settings.routing;
    if (const Assignment* origin = last_assignment(assignments, "routing_engine"))
        replace_adaptive_engines(settings, *origin, warnings);
    routing.directories = settings.plugin_directory;
    routing.directories.push_back(routing::built_in_engine_directory());

    if (!last_assignment(assignments, "torus_config"))
        find_option("torus_config")->value.set(settings, "/etc/opensm/torus-2QoS.conf");
    for (routing::Option& option : std::exchange(routing.options, settings.engine_options)) {
        const Kind kind = find_option(option.key)->value.kind;
        const Assignment* origin = last_assignment(assignments, option.key);
        std::optional<routing::Option> loaded;
        if (option.key == "torus_config")
            loaded = load_torus(std::move(option), origin, routing, running);
        else if (kind == Kind::guid_file || kind == Kind::text_file)
            loaded = load_hint_file(std::move(option), *origin, routing, running, warnings);
        else
            loaded = std::move(option);
        if (loaded) routing.options.push_back(std::move(*loaded));
    }
    follow_port_hints(routing, assignments, warnings);
    if (routing.engines.empty()) routing.engines = {"auto"};
    // The order of a file's lines must not change the router's fingerprint.
    std::ranges::sort(routing.options, {}, &routing::Option::key);
}

}  // namespace weft::config
