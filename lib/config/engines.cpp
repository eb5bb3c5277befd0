#include "config/engines.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "config/readers.hpp"

namespace weft::config {
namespace {

constexpr std::size_t kGuidListLimit = 16 * kMebibyte;
/// A dump of every LFT of a large fabric is this big.
constexpr std::size_t kEngineFileLimit = 1024 * kMebibyte;

void replace_adaptive_engines(std::vector<std::string>& engines, const Assignment& origin, Warnings& warnings) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kStaticEngines{{{"ar_updn", "updn"},
                                                                                           {"dfp", "dragonfly"},
                                                                                           {"dfp2", "dragonfly"},
                                                                                           {"kdor-hc", "dor"},
                                                                                           {"pqft", "ftree"},
                                                                                           {"ar_ftree", "ftree"},
                                                                                           {"ar_minhop", "minhop"},
                                                                                           {"ar_dor", "dor"},
                                                                                           {"ar_torus", "torus-2QoS"}}};
    for (std::string& engine : engines)
        for (const auto& [adaptive, fixed] : kStaticEngines) {
            if (lower_case(engine) != adaptive) continue;
            warnings.push_back(origin.message(
                fmt::format("{}; using {} for {}",
                            adaptive == "pqft" ? "that engine is NVIDIA's" : "adaptive routing is not implemented",
                            fixed, adaptive)));
            engine = fixed;
        }
}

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

class FileLoader {
public:
    FileLoader(const Settings& settings, const Assignments& assignments, const Settings* running, Warnings& warnings)
        : settings_(settings), assignments_(assignments), running_(running), warnings_(warnings) {}

    /// Returns false if the engines are to do without the option.
    bool load(routing::Option& option) {
        const Kind kind = find_option(option.key)->value.kind;
        if (kind != Kind::guid_file && kind != Kind::text_file) return true;
        const Assignment* origin = last_assignment(assignments_, option.key);
        const bool is_torus = option.key == "torus_config";
        if (is_absent(option.value) && !was_in_use(option) && (is_torus ? is_stock(option) : may_lack(*origin))) {
            if (!is_torus) warnings_.push_back(origin->message(option.value + " does not exist; routing without it"));
            return false;
        }
        try {
            TextFile file = read_text_file(option.value, kind == Kind::guid_file ? kGuidListLimit : kEngineFileLimit);
            if (kind == Kind::guid_file) option.guids = read_guid_list(file);
            if (kind == Kind::guid_file && option.guids.empty())
                warnings_.push_back(origin->message(option.value + " lists no GUID"));
            option.file_text = std::move(file.text);
            return true;
        } catch (const Error& error) {
            if (is_torus && !routes_a_torus()) return false;
            throw Error(origin ? origin->message(error.what()) : error.what());
        }
    }

private:
    /// OpenSM carries on without a file, so working sites have such lines.
    static bool may_lack(const Assignment& origin) { return origin.source != Source::flag; }
    /// `opensm -c` writes that path into every file, torus or not.
    static bool is_stock(const routing::Option& option) { return is_stock_path(option.value, "torus-2QoS.conf"); }
    /// A file that goes missing under a running manager must not reroute the fabric.
    bool was_in_use(const routing::Option& option) const {
        return running_ && find_option(option.key)->value.show(*running_) == option.value;
    }
    bool routes_a_torus() const {
        return std::ranges::any_of(settings_.routing.engines, [](const std::string& engine) {
            return lower_case(std::filesystem::path(engine).stem().string()) == "torus-2qos";
        });
    }

    const Settings& settings_;
    const Assignments& assignments_;
    const Settings* running_;
    Warnings& warnings_;
};

}  // namespace

void complete_routing(Settings& settings, const Assignments& assignments, const Settings* running, Warnings& warnings) {
    routing::RouterSettings& routing = settings.routing;
    if (const Assignment* origin = last_assignment(assignments, "routing_engine"))
        replace_adaptive_engines(routing.engines, *origin, warnings);
    routing.directories = settings.plugin_directory;
    routing.directories.push_back(routing::built_in_engine_directory());

    if (!last_assignment(assignments, "torus_config"))
        find_option("torus_config")->value.set(settings, "/etc/opensm/torus-2QoS.conf");
    FileLoader loader(settings, assignments, running, warnings);
    for (routing::Option& option : std::exchange(routing.options, settings.engine_options))
        if (loader.load(option)) routing.options.push_back(std::move(option));
    follow_port_hints(routing, assignments, warnings);
    if (routing.engines.empty()) routing.engines = {"auto"};
    // The order of a file's lines must not change the router's fingerprint.
    std::ranges::sort(routing.options, {}, &routing::Option::key);
}

}  // namespace weft::config
