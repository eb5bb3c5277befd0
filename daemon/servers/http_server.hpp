// What the two HTTP listeners share: one request on each connection, with limits on size, time and connections. One
// thread moves bytes and does TLS, and another makes the answers, so a client costs the daemon's loop almost nothing.
#pragma once

#include <functional>

#include "base/scheduler.hpp"
#include "credentials/tls_context.hpp"
#include "daemon/servers/http_message.hpp"
#include "manager/status.hpp"

namespace weft::http {

/// Any thread may call it while the server lives. It does nothing once the connection has been closed.
using Respond = std::function<void(Reply)>;

class Server {
public:
    struct Options {
        /// As `parse_listen_address` takes it.
        std::string address;
        /// Null for plain HTTP.
        credentials::TlsContext tls;
        std::size_t longest_body = 0;
        Duration time_to_answer{};
        /// Runs on the answering thread. An exception is answered with 503.
        std::function<void(Server&, const Request&, const Respond&)> answer;
        /// Whether `answer` is to run on the history's threads instead. May be empty.
        std::function<bool(const Request&)> reads_history;
    };

    /// Listens, or throws an Error. `status` is called on `loop`, which must have stopped for good before this is
    /// destroyed.
    Server(Options options, Scheduler& loop, std::function<Status()> status);
    ~Server();

    /// Such as "http://127.0.0.1:9683/".
    std::string url() const;
    /// For the answering thread: it waits for the loop. Throws an Error if the daemon is stopping.
    Status status();
    /// For later connections. `load` runs on the answering thread, and returns null to keep the context in use.
    void replace_tls(std::function<credentials::TlsContext()> load);
    /// Stops serving. False if an answer is still being made after `patience`, which the destructor would wait for.
    bool finish(Duration patience);

private:
    struct Core;
    class Connection;
    std::unique_ptr<Core> core_;
};

}  // namespace weft::http
