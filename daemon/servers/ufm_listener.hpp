// The listener for UFM's REST API: HTTPS, Basic authentication, and then the same queue of orders as weftctl's.
#pragma once

#include <variant>

#include "daemon/servers/failed_logins.hpp"
#include "daemon/servers/http_server.hpp"
#include "manager/manager.hpp"

namespace weft::ufm {

class Listener {
public:
    /// Both are called on the loop.
    struct Hooks {
        std::function<Status()> status;
        std::function<Manager&()> manager;
    };

    /// Listens as the `ufm_` keys say, or throws an Error. `events` is written from another thread. `loop` must have
    /// stopped for good before this is destroyed, and no order may be answered afterwards.
    Listener(const Settings& settings, Scheduler& loop, EventSink& events, Hooks hooks);

    std::string url() const { return server_.url(); }
    /// Reads it and its key again, off the loop. If that fails, the old ones stay.
    void reload_certificate();
    /// See `http::Server::finish`.
    bool finish(Duration patience) { return server_.finish(patience); }

private:
    void serve(http::Server& server, const http::Request& request, const http::Respond& respond);
    /// The user's name, or the refusal.
    std::variant<std::string, http::Reply> check_login(const http::Request& request);
    void note_failure(const std::string& client);

    const std::string certificate_file_;
    const std::string private_key_file_;
    const std::string users_file_;
    Scheduler& loop_;
    EventSink& events_;
    Hooks hooks_;
    /// These two belong to the answering thread.
    FailedLogins failures_;
    std::string users_problem_;
    /// The last, since its threads use the others.
    http::Server server_;
};

}  // namespace weft::ufm
