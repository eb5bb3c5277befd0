#pragma once

#include "tests/history/recording/recording.hpp"
#include "tests/operations/desk.hpp"

namespace weft {

/// The result of a report, or the refusal as text.
inline Json report_of(const Status& status, const std::string& command, Json request = Json::object()) {
    request["command"] = command;
    const Json line = Json::parse(control::answer(request.dump(), status).line);
    return line.contains("error") ? line["error"] : line.at("result");
}

/// A running fabric whose manager keeps a history and reads counters every 10 s.
struct RecordedDesk : Desk {
    RecordedDesk() : Desk(kWideTree, counting_settings()) { lab.run_for(30s); }

    Json report(const std::string& command, Json request = Json::object()) {
        return report_of(recording.status(), command, std::move(request));
    }
    double now() const { return in_seconds(lab.clock.date()); }
    /// Lets the manager deal with what has happened, and some rounds of counters pass.
    void pass(Duration length = 30s) {
        lab.run_until_quiet();
        lab.run_for(length);
    }
    void restart(const Action& meanwhile = [] {}) {
        sm.stop();
        meanwhile();
        lab.run_for(5s);
        sm.start();
        pass();
    }

    Recording recording{sm, lab.clock};
};

}  // namespace weft
