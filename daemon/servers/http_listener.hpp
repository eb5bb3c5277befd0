// The read-only HTTP listener. All that the daemon's loop does for a client is to copy its status.
#pragma once

#include "daemon/servers/http_server.hpp"

namespace weft::http {

class Listener : public Server {
public:
    /// Listens as `http_listen` and `http_hosts` say, or throws an Error.
    Listener(const Settings& settings, Scheduler& loop, std::function<Status()> get_status);
};

}  // namespace weft::http
