#include "daemon/servers/http_server.hpp"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/write.hpp>

#include <future>
#include <list>
#include <sstream>
#include <thread>

#include "base/text.hpp"
#include "config/listen_address.hpp"
#include "daemon/servers/acceptor.hpp"
#include "daemon/servers/history_threads.hpp"

namespace weft::http {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

constexpr std::size_t kMostConnections = 32;
/// Of all answers that clients have not taken yet. The latest may exceed it alone.
constexpr std::size_t kMostUnsentBytes = 128 * kMebibyte;
/// With the TLS handshake.
constexpr Duration kTimeToAsk = 5s;
constexpr Duration kTimeToTakeAnswer = 30s;
constexpr const char* kContentPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; "
    "form-action 'none'";

std::string header_of(const Reply& reply) {
    using boost::beast::http::field;
    boost::beast::http::response<boost::beast::http::empty_body> response;
    response.result(reply.code);
    response.keep_alive(false);
    response.set(field::content_type, std::string(reply.content_type));
    response.set(field::cache_control, "no-store");
    response.set("Content-Security-Policy", kContentPolicy);
    response.set("X-Content-Type-Options", "nosniff");
    for (const auto& [name, value] : reply.headers) response.set(name, value);
    response.content_length(reply.body.size());
    std::ostringstream text;
    text << response.base();
    return text.str();
}

}  // namespace

struct Server::Core {
    Core(Server& owner, Options given, Scheduler& daemon_loop, std::function<Status()> get_status);

    void limit_unsent_bytes(std::size_t new_bytes);
    void work_out(const std::weak_ptr<Connection>& connection, const Request& request);

    Server& server;
    Options options;
    Scheduler& loop;
    std::function<Status()> status;
    std::string url;
    std::atomic<bool> is_stopping = false;
    asio::io_context io{1};
    Acceptor<tcp> acceptor;
    /// Owns the connections that wait for an answer, so that each ends on its own thread.
    std::set<std::shared_ptr<Connection>> waiting;
    /// Those that have been given an answer, newest first.
    std::list<std::weak_ptr<Connection>> answered;
    HistoryThreads history_threads{kMostConnections / 2};
    asio::thread_pool answerer{1};
    std::thread thread;
};

/// One request and its answer.
class Server::Connection final : public Client<tcp> {
    template <typename Use>
    void with_stream(const Use& use) {
        if (tls_)
            use(*tls_);
        else
            use(socket());
    }

public:
    Connection(Core& core, tcp::socket socket)
        : Client(std::move(socket)), core_(core), reader_(core.options.longest_body) {}

    void start() override {
        await_client(kTimeToAsk);
        if (!core_.options.tls) return read();
        // Asio's context frees what it is given, and the stream takes a reference of its own.
        SSL_CTX_up_ref(core_.options.tls.get());
        asio::ssl::context context(core_.options.tls.get());
        tls_.emplace(socket(), context);
        tls_->async_handshake(asio::ssl::stream_base::server, [self = shared(this)](ErrorCode error) {
            if (!error) self->read();
        });
    }
    void close() override {
        is_closed_ = true;
        Client::close();
        core_.waiting.erase(shared(this));
    }
    std::size_t unsent_bytes() const { return is_closed_ ? 0 : body_.size(); }

    void send(Reply reply) {
        core_.waiting.erase(shared(this));
        if (is_closed_) return;
        core_.limit_unsent_bytes(reply.body.size());
        core_.answered.push_front(shared(this));
        header_ = header_of(reply);
        if (!wants_header_only_) body_ = std::move(reply.body);
        await_client(kTimeToTakeAnswer);
        with_stream([&](auto& stream) {
            asio::async_write(stream, std::array{asio::buffer(header_), asio::buffer(body_)},
                              [self = shared(this)](ErrorCode error, std::size_t) { self->sent(error); });
        });
    }

private:
    void read() {
        with_stream([&](auto& stream) {
            stream.async_read_some(asio::buffer(piece_), [self = shared(this)](ErrorCode error, std::size_t size) {
                if (!error && !self->is_closed_) self->received(size);
            });
        });
    }

    void received(std::size_t size) {
        if (!reader_.take({piece_.data(), size})) return read();
        if (const std::optional<Reply>& refused = reader_.refused()) return send(*refused);
        Request request = reader_.release();
        ErrorCode error;
        request.client = socket().remote_endpoint(error).address().to_string();
        if (error) return;
        wants_header_only_ = request.method == "HEAD";
        const bool reads_history = core_.options.reads_history && core_.options.reads_history(request);
        if (reads_history && !core_.history_threads.has_room()) return send(refusal(503, HistoryThreads::kBusy));
        await_answer(core_.options.time_to_answer);
        core_.waiting.insert(shared(this));
        auto work = [&core = core_, self = std::weak_ptr(shared(this)), asked = std::move(request)] {
            core.work_out(self, asked);
        };
        if (reads_history)
            core_.history_threads.post(std::move(work));
        else
            asio::post(core_.answerer, std::move(work));
    }

    void sent(ErrorCode error) {
        std::string().swap(body_);
        if (error) return;
        await_client(kTimeToAsk);
        if (!tls_) return stop_sending();
        tls_->async_shutdown([self = shared(this)](ErrorCode) { self->stop_sending(); });
    }

    void stop_sending() {
        ErrorCode ignored;
        socket().shutdown(tcp::socket::shutdown_send, ignored);
        await_end();
    }

    /// Closing with bytes unread would reset the connection, and the client might lose the reason for a refusal.
    void await_end() {
        socket().async_read_some(asio::buffer(piece_), [self = shared(this)](ErrorCode ended, std::size_t) {
            if (!ended) self->await_end();
        });
    }

    Core& core_;
    std::optional<asio::ssl::stream<tcp::socket&>> tls_;
    bool is_closed_ = false;
    std::array<char, kLongestHeader> piece_{};
    RequestReader reader_;
    bool wants_header_only_ = false;
    std::string header_;
    std::string body_;
};

Server::Core::Core(Server& owner, Options given, Scheduler& daemon_loop, std::function<Status()> get_status)
    : server(owner),
      options(std::move(given)),
      loop(daemon_loop),
      status(std::move(get_status)),
      acceptor(io, kMostConnections,
               [this](tcp::socket socket) { return std::make_shared<Connection>(*this, std::move(socket)); }) {
    const auto [address, port] = config::parse_listen_address(options.address);
    try {
        const tcp::endpoint endpoint(asio::ip::make_address(address), port);
        acceptor.serve(tcp::acceptor(io, endpoint));
        url = fmt::format("{}://{}:{}/", options.tls ? "https" : "http",
                          endpoint.address().is_v6() ? "[" + address + "]" : address, acceptor.endpoint().port());
    } catch (const boost::system::system_error& error) {
        fail("cannot listen for {} on {}: {}", options.tls ? "HTTPS" : "HTTP", options.address, error.code().message());
    }
}

/// Closes the clients that are slowest to take their answers, so that they cannot fill the memory.
void Server::Core::limit_unsent_bytes(std::size_t new_bytes) {
    answered.remove_if([](const std::weak_ptr<Connection>& connection) { return connection.expired(); });
    std::size_t total = new_bytes;
    for (const std::weak_ptr<Connection>& entry : answered) {
        const auto connection = entry.lock();
        if (!connection || connection->unsent_bytes() == 0) continue;
        total += connection->unsent_bytes();
        if (total > kMostUnsentBytes) connection->close();
    }
}

void Server::Core::work_out(const std::weak_ptr<Connection>& connection, const Request& request) {
    if (is_stopping || connection.expired()) return;
    const Respond respond = [this, connection](Reply reply) {
        asio::post(io, [connection, ready = std::move(reply)]() mutable {
            if (const auto open = connection.lock()) open->send(std::move(ready));
        });
    };
    try {
        options.answer(server, request, respond);
    } catch (const std::exception& error) {
        respond(refusal(503, error.what()));
    }
}

Server::Server(Options options, Scheduler& loop, std::function<Status()> status)
    : core_(std::make_unique<Core>(*this, std::move(options), loop, std::move(status))) {
    core_->thread = std::thread([&io = core_->io] { io.run(); });
}

Server::~Server() {
    core_->is_stopping = true;
    core_->io.stop();
    core_->thread.join();
    core_->answerer.join();
    core_->history_threads.join();
}

std::string Server::url() const { return core_->url; }

Status Server::status() {
    const auto task = std::make_shared<std::packaged_task<Status()>>(core_->status);
    std::future<Status> copy = task->get_future();
    core_->loop.post([task] { (*task)(); });
    while (copy.wait_for(20ms) != std::future_status::ready)
        if (core_->is_stopping) fail("the daemon is stopping");
    return copy.get();
}

void Server::replace_tls(std::function<credentials::TlsContext()> load) {
    asio::post(core_->answerer, [&core = *core_, make = std::move(load)] {
        if (const credentials::TlsContext fresh = make())
            asio::post(core.io, [&core, fresh] { core.options.tls = fresh; });
    });
}

bool Server::finish(Duration patience) {
    core_->is_stopping = true;
    core_->io.stop();
    const auto idle = std::make_shared<std::promise<void>>();
    asio::post(core_->answerer, [idle] { idle->set_value(); });
    const auto deadline = std::chrono::steady_clock::now() + patience;
    return core_->history_threads.finish(deadline) &&
           idle->get_future().wait_until(deadline) == std::future_status::ready;
}

}  // namespace weft::http
