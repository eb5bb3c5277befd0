// The control socket. The loop only moves bytes and takes a copy of the status; answers are made on a thread of
// their own, so that neither a large fabric nor a stuck client holds up a sweep.
#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/thread_pool.hpp>

#include "control/commands.hpp"
#include "daemon/servers/acceptor.hpp"
#include "daemon/servers/history_threads.hpp"
#include "daemon/servers/local_callers.hpp"

namespace weft {

class ControlServer {
public:
    /// Replaces whatever is at `path`, so hold the port's lock first. Throws an Error if it cannot listen.
    /// The loop must have stopped for good before this is destroyed.
    ControlServer(boost::asio::io_context& io, std::string path, std::function<Status()> status,
                  std::function<Manager&()> manager);
    ~ControlServer();

    /// Listens at another path from now on, on the same terms.
    void move_to(std::string path);
    /// Takes the socket away, once the loop has stopped. False if the history is still being read after `patience`,
    /// which the destructor would wait for.
    bool finish(Duration patience);

private:
    class Connection;
    using Protocol = boost::asio::local::stream_protocol;

    void listen();

    boost::asio::io_context& io_;
    std::string path_;
    std::function<Status()> status_;
    std::function<Manager&()> manager_;
    Acceptor<Protocol> acceptor_;
    LocalCallers callers_;
    HistoryThreads history_threads_;
    boost::asio::thread_pool answerer_{1};
};

}  // namespace weft
