#pragma once

#include "events/event.hpp"
#include "manager/local_ports.hpp"

namespace weft {

/// Keeps the manager's transport open. When the kernel takes the port away, it tries again until it is back.
class SmPort {
public:
    struct Hooks {
        std::function<void(const Message&)> smp;
        /// On any thread.
        std::function<void(const Message&)> general;
        Action opened;
        Action closing;
        Action lost;
        /// During a move, while nothing can be sent.
        Action left;
    };

    SmPort(Transport& transport, Scheduler& scheduler, EventSink& events, Hooks hooks)
        : transport_(transport), events_(events), hooks_(std::move(hooks)), retry_(scheduler) {}

    /// Throws an Error with the cause.
    void open();
    void close();
    /// `ports` is our transport. Throws an Error, and changes nothing, if `port` cannot be opened.
    void move_to(LocalPorts& ports, const LocalPort& port);
    bool is_open() const { return is_open_; }

private:
    void lose(const std::string& cause);

    Transport& transport_;
    EventSink& events_;
    Hooks hooks_;
    bool is_open_ = false;
    Timer retry_;
};

}  // namespace weft
