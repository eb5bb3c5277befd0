// What happens in a manager, as typed events. The log file, syslog and `weftctl events` are views of them.
#pragma once

#include <fmt/core.h>

#include <string>
#include <utility>
#include <vector>

#include "events/kinds.hpp"

namespace weft {

/// Names in lower case, each with its value.
using EventFields = std::vector<std::pair<std::string, std::string>>;

struct Event {
    /// With the level and the GUIDs.
    EventKind kind;
    /// One sentence for the operator. Its subject comes first, and figures or advice follow the last semicolon.
    std::string text;
    /// What scripts should not have to cut out of the text, such as who gave an order.
    EventFields fields;
};

class EventSink {
public:
    virtual ~EventSink() = default;
    virtual bool wants(Level level) const = 0;
    virtual void write(const Event& event) = 0;

    template <typename... Args>
    void emit(EventKind kind, fmt::format_string<Args...> format, Args&&... args) {
        if (wants(kind.level)) write({kind, fmt::format(format, std::forward<Args>(args)...)});
    }
};

class NoEvents final : public EventSink {
public:
    bool wants(Level /*level*/) const override { return false; }
    void write(const Event& /*event*/) override {}
};

/// Collects the events of work that is done off the loop, or offline.
class EventList final : public EventSink {
public:
    bool wants(Level /*level*/) const override { return true; }
    void write(const Event& event) override { events.push_back(event); }

    std::vector<Event> events;
};

}  // namespace weft
