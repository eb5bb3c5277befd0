#pragma once

#include <boost/asio/steady_timer.hpp>

#include <deque>
#include <memory>

namespace weft {

/// Hands each new socket to `welcome`, for as long as the acceptor's loop runs.
template <typename Acceptor, typename Welcome>
void keep_accepting(Acceptor& acceptor, Welcome welcome) {
    using Socket = typename Acceptor::protocol_type::socket;
    acceptor.async_accept([&acceptor, welcome](boost::system::error_code error, Socket socket) {
        if (error == boost::asio::error::operation_aborted) return;
        if (!error) {
            welcome(std::move(socket));
            return keep_accepting(acceptor, welcome);
        }
        // Most likely we are out of descriptors, and trying again at once would spin.
        const auto pause =
            std::make_shared<boost::asio::steady_timer>(acceptor.get_executor(), std::chrono::seconds(1));
        pause->async_wait(
            [&acceptor, welcome, pause](boost::system::error_code) { keep_accepting(acceptor, welcome); });
    });
}

/// At most so many open connections. The oldest gives way, so that stuck clients cannot shut an operator out.
template <typename Connection, std::size_t Most>
class NewestConnections {
public:
    void add(const std::shared_ptr<Connection>& connection) {
        std::erase_if(open_, [](const std::weak_ptr<Connection>& entry) { return entry.expired(); });
        if (open_.size() == Most) {
            if (const auto oldest = open_.front().lock()) oldest->close();
            open_.pop_front();
        }
        open_.push_back(connection);
    }

private:
    std::deque<std::weak_ptr<Connection>> open_;
};

}  // namespace weft
