// The read-only HTTP listener. One thread moves bytes and another makes the answers; all that the daemon's loop does
// for a client is to copy its status.
#pragma once

#include <functional>

#include "base/scheduler.hpp"
#include "manager/status.hpp"

namespace weft::http {

class Listener {
public:
    /// Listens as `http_listen` and `http_hosts` say, or throws an Error. `status` is called on `loop`, which must
    /// have stopped for good before this is destroyed.
    Listener(const Settings& settings, Scheduler& loop, std::function<Status()> status);
    ~Listener();

    /// Such as "http://127.0.0.1:9683/".
    std::string url() const;
    /// Stops serving. False if an answer is still being made after `patience`, which the destructor would wait for.
    bool finish(Duration patience);

private:
    class Server;
    class Connection;
    std::unique_ptr<Server> server_;
};

}  // namespace weft::http
