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
using ErrorCode = boost::system::error_code;

constexpr std::size_t kMostControlClients = 256;
constexpr unsigned kMostControlQueries = 64;
/// For sending a request, and again for taking the answer.
constexpr Duration kClientPatience = 10s;

}  // namespace

/// One request and its answer.
class ControlServer::Connection final : public Client<Protocol> {
public:
    Connection(ControlServer& server, Socket socket) : Client(std::move(socket)), server_(server) {}

    void start() override {
        await_client(kClientPatience);
        asio::async_read_until(socket(), asio::dynamic_buffer(request_, control::kLongestRequest), '\n',
                               [self = shared(this)](ErrorCode error, std::size_t) { self->received(error); });
    }

private:
    void received(ErrorCode error) {
        if (error == asio::error::not_found)
            send(control::error_answer(fmt::format("a request may have {} bytes at most", control::kLongestRequest)));
        else if (!error || (error == asio::error::eof && !request_.empty()))
            work_out_answer();
    }

    void work_out_answer() {
        // An order must not take effect if its client has been told that it failed.
        if (!socket().is_open()) return;
        await_answer();
        request_.resize(std::min(request_.find('\n'), request_.size()));
        socklen_t size = sizeof peer_;
        getsockopt(socket().native_handle(), SOL_SOCKET, SO_PEERCRED, &peer_, &size);
        asio::post(server_.answerer_, [self = shared(this), status = server_.status_()]() mutable {
            HistoryThreads& threads = self->server_.history_threads_;
            const control::ParsedRequest request(self->request_);
            if (!request.may_read_history()) return answer_from(std::move(self), request, status);
            if (!threads.has_room()) return pass_back(std::move(self), {control::error_answer(HistoryThreads::kBusy)});
            threads.post([waiting = std::move(self), request, status]() mutable {
                answer_from(std::move(waiting), request, status);
            });
        });
    }

    static void answer_from(std::shared_ptr<Connection> self, const control::ParsedRequest& request,
                            const Status& status) {
        control::Answer answer = request.answer(status, [&] { return self->server_.callers_.identify(self->peer_); });
        pass_back(std::move(self), std::move(answer));
    }

    /// The connection goes back with the answer, so that it ends on the loop.
    static void pass_back(std::shared_ptr<Connection> self, control::Answer answer) {
        asio::io_context& loop = self->server_.io_;
        asio::post(
            loop, [back = std::move(self), ready = std::move(answer)]() mutable { back->carry_out(std::move(ready)); });
    }

    void carry_out(control::Answer answer) {
        if (!answer.work) return send(std::move(answer.line));
        answer.work(server_.manager_(), [self = shared(this)](std::string line) { self->send(std::move(line)); });
    }

    void send(std::string answer) {
        answer_ = std::move(answer);
        await_client(kClientPatience);
        asio::async_write(socket(), asio::buffer(answer_), [self = shared(this)](ErrorCode, std::size_t) {});
    }

    ControlServer& server_;
    ucred peer_{.pid = 0, .uid = static_cast<uid_t>(-1)};
    std::string request_;
    std::string answer_;
};

ControlServer::ControlServer(asio::io_context& io, std::string path, std::function<Status()> status,
                             std::function<Manager&()> manager)
    : io_(io),
      path_(std::move(path)),
      status_(std::move(status)),
      manager_(std::move(manager)),
      acceptor_(io, kMostControlClients,
                [this](Protocol::socket socket) { return std::make_shared<Connection>(*this, std::move(socket)); }),
      history_threads_(kMostControlQueries) {
    listen();
}

ControlServer::~ControlServer() { unlink(path_.c_str()); }

void ControlServer::move_to(std::string path) {
    unlink(path_.c_str());
    path_ = std::move(path);
    listen();
}

bool ControlServer::finish(Duration patience) {
    unlink(std::exchange(path_, {}).c_str());
    return history_threads_.finish(std::chrono::steady_clock::now() + patience);
}

void ControlServer::listen() try {
    const auto check = [](bool succeeded) {
        if (!succeeded) throw boost::system::system_error(errno, boost::system::system_category());
    };
    check(unlink(path_.c_str()) == 0 || errno == ENOENT);
    Protocol::acceptor listening(io_, Protocol());
    listening.bind(control::SocketName(path_).text());
    // Nobody can connect before `listen`, so the mode is never too wide.
    check(chmod(path_.c_str(), 0660) == 0);
    listening.listen();
    acceptor_.serve(std::move(listening));
} catch (const boost::system::system_error& error) {
    fail("cannot listen on {}: {}", path_, error.code().message());
}

}  // namespace weft
