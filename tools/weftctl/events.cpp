#include <thread>

#include "base/text.hpp"
#include "tools/weftctl/client.hpp"

namespace weft::ctl {
namespace {

/// For a period, or for all that is new. Without either, the daemon gives the latest 1,000.
constexpr unsigned kMostEventsPrinted = 20000;

void print_events(const Json& report) {
    for (const Json& event : report.at("events"))
        fmt::print("{}  {}{}\n", date_of(event.at("time")),
                   event.at("level") == "info" ? "" : text_of(event["level"]) + ": ", text_of(event.at("text")));
}

/// On standard error, so that a script reads only events.
void tell_of_earlier_events(const Options& options, const Json& report) {
    const bool is_kept = report.at("kept");
    const Json& events = report.at("events");
    std::fflush(stdout);
    if (!is_kept && (options.since || options.until || options.at || report.at("cut_off") == true))
        fmt::print(stderr, "weftctl: these are only the latest events of this run: {}\n",
                   report.value("problem", "no history is kept"));
    if (is_kept && report.at("cut_off") == true && !events.empty())
        fmt::print(stderr, "weftctl: these are the latest {} events; for earlier ones, give --until {:.3f}\n",
                   events.size(), events.front().at("time").get<double>());
}

void print_followed(const Options& options, const Json& report) {
    if (!options.json) return print_events(report);
    for (const Json& event : report.at("events")) fmt::print("{}\n", event.dump());
}

/// Waits for a daemon that is restarting.
Json ask_until_answered(const Options& options, const Json& request) {
    for (bool has_told = false;; has_told = true) {
        std::this_thread::sleep_for(std::chrono::milliseconds(250));
        try {
            return ask(options, request);
        } catch (const Error& error) {
            if (!has_told) fmt::print(stderr, "weftctl: {}; trying again\n", error.what());
        }
    }
}

int follow_events(const Options& options, Json request) {
    if (options.until || options.at) throw UsageError("--follow has no end, so it takes neither --until nor --at");
    Options pinned = with_socket_found(options);
    Json report = ask(pinned, request);
    if (options.since) tell_of_earlier_events(options, report);
    pinned.since.reset();
    request["most"] = kMostEventsPrinted;
    for (;;) {
        print_followed(options, report);
        if (std::fflush(stdout) != 0) return 1;
        request["after"] = report.at("last");
        request["run"] = report.at("run");
        report = ask_until_answered(pinned, request);
        if (report.at("cut_off") == true) fmt::print(stderr, "weftctl: some events came too fast; the log has them\n");
    }
}

}  // namespace

int events_command(const Options& options) {
    Json request{{"command", "events"}};
    if (!options.kinds.empty()) request["kind"] = join(options.kinds, ",");
    if (options.since) request["most"] = kMostEventsPrinted;
    if (options.follow) return follow_events(options, std::move(request));
    tell_of_earlier_events(options, ask_and_print(options, request, print_events));
    return 0;
}

}  // namespace weft::ctl
