#include "daemon/servers/control_server.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>
#include <sys/stat.h>

#include "base/error.hpp"
#include "control/commands.hpp"
#include "control/places.hpp"

namespace weft {
namespace {

namespace asio = boost::asio;
using Socket = asio::local::stream_protocol::socket;
using ErrorCode = boost::system::error_code;

/// For sending a request, and again for taking the answer.
constexpr Duration kClientPatience = 10s;

}  // namespace

/// One request and its answer.
class ControlServer::Connection : public std::enable_shared_from_this<Connection> {
public:
    Connection(ControlServer& server, Socket socket)
        : server_(server), socket_(std::move(socket)), deadline_(socket_.get_executor()) {}

    void start() {
        start_deadline();
        asio::async_read_until(socket_, asio::dynamic_buffer(request_, control::kLongestRequest), '\n',
                               [self = shared_from_this()](ErrorCode error, std::size_t) { self->received(error); });
    }
    void close() {
        ErrorCode ignored;
        socket_.close(ignored);
    }

private:
    void start_deadline() {
        deadline_.expires_after(kClientPatience);
        deadline_.async_wait([weak = weak_from_this()](ErrorCode cancelled) {
            if (const auto self = weak.lock(); self && !cancelled) self->close();
        });
    }

    void received(ErrorCode error) {
        if (error == asio::error::not_found)
            send(control::error_answer(fmt::format("a request may have {} bytes at most", control::kLongestRequest)));
        else if (!error || (error == asio::error::eof && !request_.empty()))
            work_out_answer();
    }

    void work_out_answer() {
        deadline_.cancel();
        asio::post(server_.answerer_,
                   [keep = shared_from_this(), loop = socket_.get_executor(),
                    request = request_.substr(0, request_.find('\n')), status = server_.status_()]() mutable {
                       // The connection goes back with the answer, so that it ends on the loop.
                       asio::post(loop, [self = std::move(keep), answer = control::answer(request, status)]() mutable {
                           self->server_.obey_(answer.order);
                           self->send(std::move(answer.line));
                       });
                   });
    }

    void send(std::string answer) {
        answer_ = std::move(answer);
        start_deadline();
        asio::async_write(socket_, asio::buffer(answer_), [self = shared_from_this()](ErrorCode, std::size_t) {});
    }

    ControlServer& server_;
    Socket socket_;
    asio::steady_timer deadline_;
    std::string request_;
    std::string answer_;
};

ControlServer::ControlServer(asio::io_context& io, std::string path, std::function<Status()> status,
                             std::function<void(const Order&)> obey)
    : path_(std::move(path)), status_(std::move(status)), obey_(std::move(obey)), acceptor_(io) {
    serve();
}

void ControlServer::move_to(std::string path) {
    acceptor_.close();
    unlink(path_.c_str());
    path_ = std::move(path);
    serve();
}

void ControlServer::serve() {
    try {
        listen();
    } catch (const boost::system::system_error& error) {
        fail("cannot listen on {}: {}", path_, error.code().message());
    }
    keep_accepting(acceptor_, [this](Socket socket) {
        const auto connection = std::make_shared<Connection>(*this, std::move(socket));
        connections_.add(connection);
        connection->start();
    });
}

ControlServer::~ControlServer() { unlink(path_.c_str()); }

void ControlServer::listen() {
    const auto check = [](bool succeeded) {
        if (!succeeded) throw boost::system::system_error(errno, boost::system::system_category());
    };
    check(unlink(path_.c_str()) == 0 || errno == ENOENT);
    acceptor_.open();
    acceptor_.bind(control::SocketName(path_).text());
    // Nobody can connect before `listen`, so the mode is never too wide.
    check(chmod(path_.c_str(), 0660) == 0);
    acceptor_.listen();
}

}  // namespace weft
