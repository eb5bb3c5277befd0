#include "daemon/servers/console.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>
#include <poll.h>

#include <climits>
#include <future>

#include "base/error.hpp"

namespace weft {
namespace {

using boost::asio::ip::tcp;

/// Scripts wait for this text.
constexpr const char* kPrompt = "OpenSM $ ";
constexpr std::size_t kLongestConsoleLine = 1024;

constexpr std::size_t kMostSessions = 4;
constexpr std::chrono::milliseconds kStopCheckInterval(200);

/// False if the console is stopped first. Asio would make the terminal non-blocking, for the shell too.
bool await_terminal(int descriptor, short event, const std::stop_token& stop) {
    pollfd terminal{descriptor, event, 0};
    while (poll(&terminal, 1, kStopCheckInterval.count()) <= 0)
        if (stop.stop_requested()) return false;
    return true;
}

void write_to_terminal(std::string_view text, const std::stop_token& stop) {
    while (!text.empty() && await_terminal(STDOUT_FILENO, POLLOUT, stop)) {
        const ssize_t count = ::write(STDOUT_FILENO, text.data(), std::min<std::size_t>(text.size(), PIPE_BUF));
        if (count <= 0) return;
        text.remove_prefix(count);
    }
}

std::optional<std::string> read_terminal_line(const std::stop_token& stop) {
    std::string line;
    while (!stop.stop_requested() && await_terminal(STDIN_FILENO, POLLIN, stop)) {
        char letter = 0;
        if (::read(STDIN_FILENO, &letter, 1) != 1) break;
        if (letter == '\n') return line;
        if (line.size() < kLongestConsoleLine) line += letter;
    }
    return std::nullopt;
}

}  // namespace

class Console::Session final : public Client<tcp> {
public:
    Session(Console& console, tcp::socket socket) : Client(std::move(socket)), console_(console) {}

    void start() override { say(""); }

private:
    void say(const std::string& text) {
        await_client(std::nullopt);
        output_ = text + kPrompt;
        boost::asio::async_write(socket(), boost::asio::buffer(output_), [self = shared(this)](auto error, auto) {
            if (!error) self->listen();
        });
    }

    void listen() {
        const auto on_line = [this, self = shared(this)](boost::system::error_code error, std::size_t length) {
            if (error || !socket().is_open()) return;
            await_answer();
            console_.handle(input_.substr(0, length - 1), [self](const ConsoleAnswer& answer) {
                if (!answer.ends) self->say(answer.text);
            });
            input_.erase(0, length);
        };
        boost::asio::async_read_until(socket(), boost::asio::dynamic_buffer(input_, kLongestConsoleLine), '\n',
                                      on_line);
    }

    Console& console_;
    std::string input_;
    std::string output_;
};

Console::Console(boost::asio::io_context& io, ConsoleMode mode, unsigned port, Hooks hooks)
    : io_(io), hooks_(std::move(hooks)), acceptor_(io, kMostSessions, [this](tcp::socket socket) {
          return std::make_shared<Session>(*this, std::move(socket));
      }) {
    if (mode == ConsoleMode::local) {
        reader_ = std::jthread([this](const std::stop_token& stop) { serve_terminal(stop); });
        return;
    }
    try {
        acceptor_.serve(tcp::acceptor(io, {boost::asio::ip::address_v4::loopback(), static_cast<std::uint16_t>(port)}));
    } catch (const boost::system::system_error& error) {
        fail("cannot open the console on port {}: {}", port, error.code().message());
    }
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

/// Runs on a thread of its own, since a terminal can block in both directions.
void Console::serve_terminal(const std::stop_token& stop) {
    write_to_terminal(kPrompt, stop);
    for (;;) {
        const std::optional<std::string> line = read_terminal_line(stop);
        if (!line) return;
        const auto promise = std::make_shared<std::promise<std::string>>();
        std::future<std::string> text = promise->get_future();
        boost::asio::post(io_, [this, line, promise] {
            handle(*line, [promise](const ConsoleAnswer& answer) { promise->set_value(answer.text); });
        });
        while (text.wait_for(kStopCheckInterval) != std::future_status::ready)
            if (stop.stop_requested()) return;
        write_to_terminal(text.get() + kPrompt, stop);
    }
}

}  // namespace weft
