#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/thread_pool.hpp>

#include <thread>

#include "daemon/servers/acceptor.hpp"
#include "daemon/servers/console_commands.hpp"

namespace weft {

/// Carries the console's lines, from standard input or from loopback TCP. Answers are worked out off the loop.
class Console {
public:
    /// All are called on the loop.
    struct Hooks {
        std::function<Status()> status;
        std::function<Settings()> settings;
        std::function<void(const ConsoleAnswer&)> obey;
    };

    /// Throws an Error if it cannot listen. `io` must not run after the console is gone.
    Console(boost::asio::io_context& io, ConsoleMode mode, unsigned port, Hooks hooks);

    /// The TCP port, which the system has chosen if it was given as 0.
    unsigned port() const { return acceptor_.endpoint().port(); }

private:
    class Session;
    using Reply = std::function<void(ConsoleAnswer)>;

    void handle(std::string line, Reply reply);
    void serve_terminal(const std::stop_token& stop);

    boost::asio::io_context& io_;
    Hooks hooks_;
    Acceptor<boost::asio::ip::tcp> acceptor_;
    boost::asio::thread_pool answerer_{1};
    std::jthread reader_;
};

}  // namespace weft
