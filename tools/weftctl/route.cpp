#include <algorithm>

#include "routing/host/engine.hpp"
#include "tools/weftctl/model.hpp"
#include "tools/weftctl/route_page.hpp"
#include "tools/weftctl/route_report.hpp"

namespace weft::ctl {
namespace {

constexpr std::string_view kUsage = "route --topology FABRIC [--engine NAME | --compare] [FLAG]...";

Settings route_settings(const Options& options) {
    const auto engine = options.engine;
    Settings settings = load_settings(options.config, engine ? Arguments{"-R", *engine} : Arguments{});
    if (engine) settings.routing.engines.emplace_back("no_fallback");
    return settings;
}

std::vector<Trial> try_every_engine(const Subject& subject, Settings settings) {
    std::vector<Trial> trials;
    for (const std::string& engine : routing::available_engines(settings.routing.directories)) {
        settings.routing.engines = {engine, "no_fallback"};
        try {
            trials.push_back(run_trial(subject, settings));
        } catch (const Error& error) {
            trials.emplace_back().outcome.passed_over.push_back({engine, error.what()});
        }
    }
    return trials;
}

void print_json(const Subject& subject, const Json& findings) {
    Json json = to_json(subject);
    json.update(findings);
    fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

bool compare(const Subject& subject, const Settings& settings, bool as_json) {
    const std::vector<Trial> trials = try_every_engine(subject, settings);
    if (as_json) {
        Json engines = Json::array();
        for (const Trial& trial : trials) engines.push_back(to_json(trial));
        print_json(subject, {{"engines", engines}});
    } else {
        print_subject(subject);
        print_comparison(trials);
    }
    return std::ranges::any_of(trials, &Trial::is_proved);
}

bool route_once(const Subject& subject, const Settings& settings, const Options& options) {
    const Trial trial = run_trial(subject, settings);
    for (const Problem& problem : trial.problems) fmt::print(stderr, "weftctl: warning: {}\n", problem.text);
    if (options.html) write_page(*options.html, subject, trial);
    if (options.json) {
        print_json(subject, to_json(trial));
    } else {
        print_subject(subject);
        print_trial(trial);
    }
    return trial.is_proved();
}

}  // namespace

int route_command(const Options& options) {
    const auto topology = options.topology;
    if (!topology || (options.compare && options.engine)) throw UsageError(fmt::format("usage: weftctl {}", kUsage));
    if (options.compare && options.html) throw UsageError("--html shows one routing; leave out --compare");
    const Settings settings = route_settings(options);
    const Subject subject = load_subject(*topology, options.fail, settings);
    const bool is_proved =
        options.compare ? compare(subject, settings, options.json) : route_once(subject, settings, options);
    return is_proved ? 0 : 1;
}

}  // namespace weft::ctl
