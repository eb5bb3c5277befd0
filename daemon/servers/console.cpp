#include "daemon/servers/console.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>
#include <poll.h>

#include "base/error.hpp"

namespace weft {
namespace {

using boost::asio::ip::tcp;

/// Scripts wait for this text.
constexpr const char* kPrompt = "OpenSM $ ";
constexpr std::size_t kLongestConsoleLine = 1024;

void show_locally(const std::string& text) {
    std::fputs((text + kPrompt).c_str(), stdout);
    std::fflush(stdout);
}

}  // namespace

class Console::Session : public std::enable_shared_from_this<Session> {
public:
    Session(Console& console, tcp::socket socket) : console_(console), socket_(std::move(socket)) {}

    void say(const std::string& text) {
        output_ = text + kPrompt;
        boost::asio::async_write(socket_, boost::asio::buffer(output_), [self = shared_from_this()](auto error, auto) {
            if (!error) self->listen();
        });
    }
    void close() {
        boost::system::error_code ignored;
        socket_.close(ignored);
    }

private:
    void listen() {
        const auto on_line = [this, self = shared_from_this()](boost::system::error_code error, std::size_t length) {
            if (error) return;
            console_.handle(input_.substr(0, length - 1), [self](const ConsoleAnswer& answer) {
                if (!answer.ends) self->say(answer.text);
            });
            input_.erase(0, length);
        };
        boost::asio::async_read_until(socket_, boost::asio::dynamic_buffer(input_, kLongestConsoleLine), '\n', on_line);
    }

    Console& console_;
    tcp::socket socket_;
    std::string input_;
    std::string output_;
};

Console::Console(boost::asio::io_context& io, ConsoleMode mode, unsigned port, Hooks hooks)
    : io_(io), hooks_(std::move(hooks)), acceptor_(io) {
    if (mode == ConsoleMode::local) {
        show_locally("");
        reader_ = std::jthread([this](const std::stop_token& stop) { read_standard_input(stop); });
        return;
    }
    try {
        acceptor_ = tcp::acceptor(io, {boost::asio::ip::address_v4::loopback(), static_cast<std::uint16_t>(port)});
    } catch (const boost::system::system_error& error) {
        fail("cannot open the console on port {}: {}", port, error.code().message());
    }
    keep_accepting(acceptor_, [this](tcp::socket socket) {
        const auto session = std::make_shared<Session>(*this, std::move(socket));
        sessions_.add(session);
        session->say("");
    });
}

void Console::handle(std::string line, Reply reply) {
    boost::asio::post(answerer_, [this, line = std::move(line), reply = std::move(reply), status = hooks_.status(),
                                  settings = hooks_.settings()]() mutable {
        boost::asio::post(io_, [this, reply = std::move(reply), answer = answer_console(line, status, settings)] {
            hooks_.obey(answer);
            reply(answer);
        });
    });
}

/// Asio would make the terminal non-blocking, for the shell too.
void Console::read_standard_input(const std::stop_token& stop) {
    constexpr int kStopCheckMs = 200;
    std::string line;
    while (!stop.stop_requested()) {
        pollfd input{STDIN_FILENO, POLLIN, 0};
        if (poll(&input, 1, kStopCheckMs) <= 0) continue;
        char letter = 0;
        if (::read(STDIN_FILENO, &letter, 1) != 1) return;
        if (letter != '\n' && line.size() < kLongestConsoleLine) line += letter;
        if (letter != '\n') continue;
        boost::asio::post(io_, [this, whole = std::exchange(line, {})] {
            handle(whole, [](const ConsoleAnswer& answer) { show_locally(answer.text); });
        });
    }
}

}  // namespace weft
