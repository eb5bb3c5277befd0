#include "tools/weftctl/route.hpp"

#include <algorithm>

#include "plan/router_settings.hpp"
#include "routing/host/engine.hpp"
#include "tools/weftctl/model.hpp"
#include "tools/weftctl/route_page.hpp"
#include "tools/weftctl/route_report.hpp"

namespace weft::ctl {
namespace {

constexpr std::array kFlags{Flag{"topology", 0, true}, Flag{"engine", 'R', true}, Flag{"compare"},
                            Flag{"fail", 0, true},     Flag{"config", 'F', true}, Flag{"json"},
                            Flag{"html", 0, true}};
constexpr std::string_view kUsage = "route --topology FABRIC [--engine NAME | --compare] [FLAG]...";

Settings route_settings(const ParsedArguments& parsed) {
    const auto engine = parsed.value("engine");
    Settings settings = load_settings(parsed.value("config"), engine ? Arguments{"-R", *engine} : Arguments{});
    settings.routing = router_settings(settings);
    if (engine) settings.routing.engines.emplace_back("no_fallback");
    return settings;
}

std::vector<Trial> try_every_engine(const Subject& subject, routing::RouterSettings settings) {
    std::vector<Trial> trials;
    for (const std::string& engine : routing::available_engines(settings.directories)) {
        settings.engines = {engine, "no_fallback"};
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
    const std::vector<Trial> trials = try_every_engine(subject, settings.routing);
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

bool route_once(const Subject& subject, const Settings& settings, const ParsedArguments& parsed) {
    const Trial trial = run_trial(subject, settings.routing);
    if (const auto path = parsed.value("html")) write_page(*path, subject, trial);
    if (parsed.has("json")) {
        print_json(subject, to_json(trial));
    } else {
        print_subject(subject);
        print_trial(trial);
    }
    return trial.is_proved();
}

}  // namespace

int route_command(const Arguments& arguments) {
    const ParsedArguments parsed(arguments, kFlags);
    parsed.operands(0, kUsage);
    const auto topology = parsed.value("topology");
    if (!topology || (parsed.has("compare") && parsed.has("engine")))
        throw UsageError(fmt::format("usage: weftctl {}", kUsage));
    if (parsed.has("compare") && parsed.has("html")) throw UsageError("--html shows one routing; leave out --compare");
    const Settings settings = route_settings(parsed);
    const Subject subject = load_subject(*topology, parsed.values("fail"), settings);
    const bool is_proved =
        parsed.has("compare") ? compare(subject, settings, parsed.has("json")) : route_once(subject, settings, parsed);
    return is_proved ? 0 : 1;
}

}  // namespace weft::ctl
