// How the control socket, the console and the HTTP listener take clients. Each serves a limited number at once, and
// further ones wait in the kernel's backlog. A client that has stalled gives way to those, so that stuck clients cannot
// shut an operator out. A client that waits for its answer never does.
#pragma once

#include <boost/asio/steady_timer.hpp>

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "base/scheduler.hpp"

namespace weft {

/// A server's connection to one client. Its pending handlers own it, and it counts as served until it is destroyed.
template <typename Protocol>
class Client : public std::enable_shared_from_this<Client<Protocol>> {
public:
    using Socket = typename Protocol::socket;
    using Clock = std::chrono::steady_clock;

    explicit Client(Socket socket) : socket_(std::move(socket)), deadline_(socket_.get_executor()) {}
    virtual ~Client() = default;

    virtual void start() = 0;
    // NOLINTNEXTLINE(portability-template-virtual-member-function): it compiles for every protocol.
    virtual void close() {
        boost::system::error_code ignored;
        socket_.close(ignored);
    }
    /// Since when the server has waited for the client. The end of time while the client waits for the server.
    Clock::time_point awaited_since() const { return awaited_since_; }

protected:
    /// The client is to send a request, or to take an answer. It is closed after `limit`, if there is one.
    void await_client(std::optional<Duration> limit) {
        awaited_since_ = Clock::now();
        close_after(limit);
    }
    void await_answer(std::optional<Duration> limit = {}) {
        awaited_since_ = Clock::time_point::max();
        close_after(limit);
    }
    template <typename Derived>
    std::shared_ptr<Derived> shared(Derived* self) {
        return {this->shared_from_this(), self};
    }
    Socket& socket() { return socket_; }

private:
    void close_after(std::optional<Duration> limit) {
        deadline_.expires_at(limit ? Clock::now() + *limit : Clock::time_point::max());
        deadline_.async_wait([weak = this->weak_from_this()](boost::system::error_code) {
            const auto self = weak.lock();
            // A wait that has already ended cannot be cancelled, so the error code does not tell.
            if (self && self->deadline_.expiry() <= Clock::now()) self->close();
        });
    }

    Socket socket_;
    boost::asio::steady_timer deadline_;
    Clock::time_point awaited_since_ = Clock::now();
};

/// Its loop must have stopped for good before it is destroyed.
template <typename Protocol>
class Acceptor {
public:
    using Socket = typename Protocol::socket;
    using ListeningSocket = typename Protocol::acceptor;
    using MakeClient = std::function<std::shared_ptr<Client<Protocol>>(Socket)>;

    /// A client has stalled once the server has waited for it this long.
    static constexpr Duration kStallTime = 1s;

    Acceptor(boost::asio::io_context& io, std::size_t most_clients, MakeClient make_client)
        : listening_(io), retry_(io), most_clients_(most_clients), make_client_(std::move(make_client)) {}

    /// Takes clients from `listening`, in place of any earlier socket. Those that are connected stay.
    void serve(ListeningSocket listening) {
        boost::system::error_code ignored;
        listening_.close(ignored);
        listening_ = std::move(listening);
        if (!is_started_) accept();
        is_started_ = true;
    }
    typename Protocol::endpoint endpoint() const { return listening_.local_endpoint(); }

private:
    void accept() {
        listening_.async_accept([this](boost::system::error_code error, Socket socket) {
            if (!error) {
                admit(std::move(socket));
            } else if (error == boost::asio::error::operation_aborted) {
                accept();  // `serve` has replaced the socket.
            } else {
                // Most likely we are out of descriptors, and trying again at once would spin.
                retry_.expires_after(1s);
                retry_.async_wait([this](boost::system::error_code) { accept(); });
            }
        });
    }

    /// `socket` is the head of the queue: nobody else is accepted until there is room for it.
    void admit(Socket socket) {
        if (!make_room()) {
            retry_.expires_after(10ms);
            retry_.async_wait(
                [this, socket = std::move(socket)](boost::system::error_code) mutable { admit(std::move(socket)); });
            return;
        }
        const auto client = make_client_(std::move(socket));
        clients_.push_back(client);
        client->start();
        accept();
    }

    bool make_room() {
        std::erase_if(clients_, [](const auto& client) { return client.expired(); });
        if (clients_.size() < most_clients_) return true;
        const auto awaited_since = [](const auto& client) { return client.lock()->awaited_since(); };
        const auto slowest = std::ranges::min_element(clients_, {}, awaited_since);
        if (awaited_since(*slowest) > std::chrono::steady_clock::now() - kStallTime) return false;
        slowest->lock()->close();
        clients_.erase(slowest);
        return true;
    }

    ListeningSocket listening_;
    boost::asio::steady_timer retry_;
    std::size_t most_clients_;
    MakeClient make_client_;
    /// They end on this loop, so none expires while it is being looked at.
    std::vector<std::weak_ptr<Client<Protocol>>> clients_;
    bool is_started_ = false;
};

}  // namespace weft
