#include "daemon/servers/http_listener.hpp"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include <future>
#include <list>
#include <thread>

#include "base/text.hpp"
#include "config/listen_address.hpp"
#include "daemon/servers/accept_loop.hpp"
#include "daemon/servers/http_routes.hpp"

namespace weft::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast::http;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

constexpr std::size_t kMostConnections = 32;
constexpr std::size_t kLongestRequest = 8192;
/// Of all answers that clients have not taken yet. The latest may exceed it alone.
constexpr std::size_t kMostUnsentBytes = 128 * kMebibyte;
constexpr Duration kTimeToAsk = 5s;
/// To make the answer, and again to take it.
constexpr Duration kTimeToAnswer = 30s;
constexpr const char* kContentPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; "
    "form-action 'none'";

std::string_view view_of(boost::beast::string_view text) { return {text.data(), text.size()}; }

}  // namespace

class Listener::Server {
public:
    Server(const Settings& settings, Scheduler& loop, std::function<Status()> status);
    ~Server();

    const std::string& url() const { return url_; }
    bool finish(Duration patience);

private:
    friend class Connection;
    void make_room(std::size_t connections, std::size_t bytes);
    Reply work_out(const std::string& target);
    Status status_from_loop();

    Scheduler& loop_;
    std::function<Status()> status_;
    std::string host_names_;
    std::string url_;
    std::atomic<bool> is_stopping_ = false;
    asio::io_context io_{1};
    tcp::acceptor acceptor_{io_};
    /// Newest first.
    std::list<std::weak_ptr<Connection>> connections_;
    std::size_t unanswered_ = 0;
    asio::thread_pool answerer_{1};
    std::thread thread_;
};

/// One request and its answer.
class Listener::Connection : public std::enable_shared_from_this<Connection> {
public:
    Connection(Server& server, tcp::socket socket)
        : server_(server), socket_(std::move(socket)), deadline_(server.io_) {}

    void start() {
        allow(kTimeToAsk);
        parser_.header_limit(kLongestRequest);
        beast::async_read_header(socket_, buffer_, parser_,
                                 [self = shared_from_this()](ErrorCode error, std::size_t) { self->received(error); });
    }
    void close() {
        is_closed_ = true;
        ErrorCode ignored;
        socket_.close(ignored);
    }
    bool is_closed() const { return is_closed_; }
    std::size_t unsent_bytes() const { return response_.body().size(); }

private:
    void allow(Duration time) {
        deadline_.expires_after(time);
        deadline_.async_wait([weak = weak_from_this()](ErrorCode cancelled) {
            if (const auto self = weak.lock(); self && !cancelled) self->close();
        });
    }

    void received(ErrorCode error) {
        const auto& request = parser_.get();
        if (error == beast::error::end_of_stream || is_closed_) return;
        if (error == beast::error::header_limit || error == beast::error::buffer_overflow)
            return send(refusal(431, fmt::format("a request may have {} bytes at most", kLongestRequest)));
        if (error) return send(refusal(400, "this is not an HTTP request that Weft takes"));
        if (!is_our_host(view_of(request[beast::field::host]), server_.host_names_))
            return send(refusal(403, "the Host header must be an IP address, localhost or a name in http_hosts"));
        if (request.method() != beast::verb::get && request.method() != beast::verb::head)
            return send(refusal(405, "this listener only reads; changes go through weftctl"));
        if (!parser_.is_done()) return send(refusal(413, "a request may have no body"));
        if (server_.unanswered_ >= kMostConnections) return send(refusal(503, "too many requests are waiting"));
        work_out_answer();
    }

    void work_out_answer() {
        allow(kTimeToAnswer);
        ++server_.unanswered_;
        asio::post(server_.answerer_,
                   [keep = shared_from_this(), target = std::string(parser_.get().target())]() mutable {
                       Server& server = keep->server_;
                       Reply reply = keep->is_closed_ ? Reply{} : server.work_out(target);
                       // The connection goes back with the answer, so that it ends on its own thread.
                       asio::post(server.io_, [self = std::move(keep), reply = std::move(reply)]() mutable {
                           --self->server_.unanswered_;
                           if (!self->is_closed_) self->send(std::move(reply));
                       });
                   });
    }

    void send(Reply reply) {
        server_.make_room(0, reply.body.size());
        response_.result(reply.code);
        response_.keep_alive(false);
        response_.set(beast::field::content_type, std::string(reply.content_type));
        response_.set(beast::field::allow, "GET, HEAD");
        response_.set(beast::field::cache_control, "no-store");
        response_.set("Content-Security-Policy", kContentPolicy);
        response_.set("X-Content-Type-Options", "nosniff");
        response_.content_length(reply.body.size());
        if (parser_.get().method() != beast::verb::head) response_.body() = std::move(reply.body);
        allow(kTimeToAnswer);
        beast::async_write(socket_, response_, [self = shared_from_this()](ErrorCode error, std::size_t) {
            self->response_ = {};
            if (error) return;
            self->socket_.shutdown(tcp::socket::shutdown_send, error);
            self->allow(kTimeToAsk);
            self->await_end();
        });
    }

    /// Closing with bytes unread would reset the connection, and the client might lose the reason for a refusal.
    void await_end() {
        buffer_.clear();
        socket_.async_read_some(buffer_.prepare(kLongestRequest),
                                [self = shared_from_this()](ErrorCode ended, std::size_t) {
                                    if (!ended) self->await_end();
                                });
    }

    Server& server_;
    tcp::socket socket_;
    asio::steady_timer deadline_;
    std::atomic<bool> is_closed_ = false;
    boost::beast::flat_buffer buffer_{2 * kLongestRequest};
    beast::request_parser<beast::empty_body> parser_;
    beast::response<beast::string_body> response_;
};

Listener::Server::Server(const Settings& settings, Scheduler& loop, std::function<Status()> status)
    : loop_(loop), status_(std::move(status)), host_names_(settings.http_hosts) {
    const auto [address, port] = config::parse_listen_address(settings.http_listen);
    try {
        const tcp::endpoint endpoint(asio::ip::make_address(address), port);
        acceptor_ = tcp::acceptor(io_, endpoint);
        url_ = fmt::format("http://{}:{}/", endpoint.address().is_v6() ? "[" + address + "]" : address,
                           acceptor_.local_endpoint().port());
    } catch (const boost::system::system_error& error) {
        fail("cannot listen for HTTP on {}: {}", settings.http_listen, error.code().message());
    }
    keep_accepting(acceptor_, [this](tcp::socket socket) {
        make_room(1, 0);
        const auto connection = std::make_shared<Connection>(*this, std::move(socket));
        connections_.push_front(connection);
        connection->start();
    });
    thread_ = std::thread([this] { io_.run(); });
}

Listener::Server::~Server() {
    is_stopping_ = true;
    io_.stop();
    thread_.join();
    answerer_.join();
}

bool Listener::Server::finish(Duration patience) {
    is_stopping_ = true;
    io_.stop();
    const auto idle = std::make_shared<std::promise<void>>();
    asio::post(answerer_, [idle] { idle->set_value(); });
    return idle->get_future().wait_for(patience) == std::future_status::ready;
}

/// The oldest clients give way, so that stuck ones can neither shut others out nor fill the memory.
void Listener::Server::make_room(std::size_t connections, std::size_t bytes) {
    const bool for_answer = bytes > 0;
    for (const std::weak_ptr<Connection>& entry : connections_) {
        const auto connection = entry.lock();
        if (!connection || connection->is_closed()) continue;
        const std::size_t unsent = connection->unsent_bytes();
        bytes += unsent;
        if (++connections > kMostConnections || (for_answer && unsent > 0 && bytes > kMostUnsentBytes))
            connection->close();
    }
    connections_.remove_if([](const std::weak_ptr<Connection>& connection) { return connection.expired(); });
}

Reply Listener::Server::work_out(const std::string& target) {
    if (is_stopping_) return {};
    try {
        return reply_to(target, [this] { return status_from_loop(); });
    } catch (const std::exception& error) {
        return refusal(503, error.what());
    }
}

Status Listener::Server::status_from_loop() {
    const auto task = std::make_shared<std::packaged_task<Status()>>(status_);
    std::future<Status> status = task->get_future();
    loop_.post([task] { (*task)(); });
    while (status.wait_for(20ms) != std::future_status::ready)
        if (is_stopping_) fail("the daemon is stopping");
    return status.get();
}

Listener::Listener(const Settings& settings, Scheduler& loop, std::function<Status()> status)
    : server_(std::make_unique<Server>(settings, loop, std::move(status))) {}

Listener::~Listener() = default;

std::string Listener::url() const { return server_->url(); }

bool Listener::finish(Duration patience) { return server_->finish(patience); }

}  // namespace weft::http
