#include "daemon/servers/http_listener.hpp"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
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
#include "daemon/servers/acceptor.hpp"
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
    void limit_unsent_bytes(std::size_t new_bytes);
    Reply work_out(const std::string& target);
    Status status_from_loop();

    Scheduler& loop_;
    std::function<Status()> status_;
    std::string host_names_;
    std::string url_;
    std::atomic<bool> is_stopping_ = false;
    asio::io_context io_{1};
    Acceptor<tcp> acceptor_;
    /// Those that have been given an answer, newest first.
    std::list<std::weak_ptr<Connection>> answered_;
    asio::thread_pool answerer_{1};
    std::thread thread_;
};

/// One request and its answer.
class Listener::Connection final : public Client<tcp> {
public:
    Connection(Server& server, tcp::socket socket) : Client(std::move(socket)), server_(server) {}

    void start() override {
        await_client(kTimeToAsk);
        parser_.header_limit(kLongestRequest);
        beast::async_read_header(socket(), buffer_, parser_,
                                 [self = shared(this)](ErrorCode error, std::size_t) { self->received(error); });
    }
    void close() override {
        is_closed_ = true;
        Client::close();
    }
    bool is_closed() const { return is_closed_; }
    std::size_t unsent_bytes() const { return response_.body().size(); }

private:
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
        work_out_answer();
    }

    void work_out_answer() {
        await_answer(kTimeToAnswer);
        asio::post(server_.answerer_, [keep = shared(this), target = std::string(parser_.get().target())]() mutable {
            Server& server = keep->server_;
            Reply reply = keep->is_closed_ ? Reply{} : server.work_out(target);
            // The connection goes back with the answer, so that it ends on its own thread.
            asio::post(server.io_, [self = std::move(keep), reply = std::move(reply)]() mutable {
                if (!self->is_closed_) self->send(std::move(reply));
            });
        });
    }

    void send(Reply reply) {
        server_.limit_unsent_bytes(reply.body.size());
        server_.answered_.push_front(shared(this));
        response_.result(reply.code);
        response_.keep_alive(false);
        response_.set(beast::field::content_type, std::string(reply.content_type));
        response_.set(beast::field::allow, "GET, HEAD");
        response_.set(beast::field::cache_control, "no-store");
        response_.set("Content-Security-Policy", kContentPolicy);
        response_.set("X-Content-Type-Options", "nosniff");
        response_.content_length(reply.body.size());
        if (parser_.get().method() != beast::verb::head) response_.body() = std::move(reply.body);
        await_client(kTimeToAnswer);
        beast::async_write(socket(), response_, [self = shared(this)](ErrorCode error, std::size_t) {
            self->response_ = {};
            if (error) return;
            self->socket().shutdown(tcp::socket::shutdown_send, error);
            self->await_client(kTimeToAsk);
            self->await_end();
        });
    }

    /// Closing with bytes unread would reset the connection, and the client might lose the reason for a refusal.
    void await_end() {
        buffer_.clear();
        socket().async_read_some(buffer_.prepare(kLongestRequest), [self = shared(this)](ErrorCode ended, std::size_t) {
            if (!ended) self->await_end();
        });
    }

    Server& server_;
    std::atomic<bool> is_closed_ = false;
    boost::beast::flat_buffer buffer_{2 * kLongestRequest};
    beast::request_parser<beast::empty_body> parser_;
    beast::response<beast::string_body> response_;
};

Listener::Server::Server(const Settings& settings, Scheduler& loop, std::function<Status()> status)
    : loop_(loop),
      status_(std::move(status)),
      host_names_(settings.http_hosts),
      acceptor_(io_, kMostConnections,
                [this](tcp::socket socket) { return std::make_shared<Connection>(*this, std::move(socket)); }) {
    const auto [address, port] = config::parse_listen_address(settings.http_listen);
    try {
        const tcp::endpoint endpoint(asio::ip::make_address(address), port);
        acceptor_.serve(tcp::acceptor(io_, endpoint));
        url_ = fmt::format("http://{}:{}/", endpoint.address().is_v6() ? "[" + address + "]" : address,
                           acceptor_.endpoint().port());
    } catch (const boost::system::system_error& error) {
        fail("cannot listen for HTTP on {}: {}", settings.http_listen, error.code().message());
    }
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

/// Closes the clients that are slowest to take their answers, so that they cannot fill the memory.
void Listener::Server::limit_unsent_bytes(std::size_t new_bytes) {
    answered_.remove_if([](const std::weak_ptr<Connection>& connection) { return connection.expired(); });
    std::size_t total = new_bytes;
    for (const std::weak_ptr<Connection>& entry : answered_) {
        const auto connection = entry.lock();
        if (!connection || connection->is_closed() || connection->unsent_bytes() == 0) continue;
        total += connection->unsent_bytes();
        if (total > kMostUnsentBytes) connection->close();
    }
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
