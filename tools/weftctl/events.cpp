#include <fmt/chrono.h>

#include <thread>

#include "tools/weftctl/client.hpp"

namespace weft::ctl {
namespace {

void print_events(const Json& report) {
    for (const Json& event : report.at("events")) {
        const std::time_t time = event.at("time");
        std::tm local{};
        fmt::print("{:%F %T}  {}{}\n", *localtime_r(&time, &local),
                   event.at("level") == "info" ? "" : text_of(event["level"]) + ": ", text_of(event.at("text")));
    }
}

}  // namespace

int events_command(const Options& options) {
    if (!options.follow) {
        ask_and_print(options, {{"command", "events"}}, print_events);
        return 0;
    }
    const Options pinned = with_socket_found(options);
    for (std::uint64_t last = 0;; std::this_thread::sleep_for(std::chrono::milliseconds(250))) {
        const Json report = ask(pinned, {{"command", "events"}, {"after", std::to_string(last)}});
        const Json& events = report.at("events");
        if (last > 0 && !events.empty() && events.front().at("number") > last + 1)
            fmt::print(stderr, "weftctl: some events came too fast; the log has them\n");
        if (options.json)
            for (const Json& event : events) fmt::print("{}\n", event.dump());
        else
            print_events(report);
        if (std::fflush(stdout) != 0) return 1;
        last = report.at("last");
    }
}

}  // namespace weft::ctl
