#include "tests/service/process.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <sstream>
#include <system_error>
#include <thread>
#include <utility>

namespace weft {
namespace {

using namespace std::chrono_literals;

std::vector<char*> pointers_to(Words& words) {
    std::vector<char*> pointers;
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    return pointers;
}

void attach(int (*call)(int, const sockaddr*, socklen_t), int descriptor, const std::string& path) {
    sockaddr_un address{.sun_family = AF_UNIX};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    if (call(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
        throw std::system_error(errno, std::generic_category(), path);
}

}  // namespace

bool eventually(const std::function<bool()>& condition) {
    const auto end = std::chrono::steady_clock::now() + 30s;
    while (!condition()) {
        if (std::chrono::steady_clock::now() > end) return false;
        std::this_thread::sleep_for(2ms);
    }
    return true;
}

std::string content_of(const std::string& path) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
}

Process::Process(Words command, Words environment, std::string output) : output_(std::move(output)) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, (output_ + ".out").c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, (output_ + ".err").c_str(), O_WRONLY | O_CREAT, 0600);
    const int error = posix_spawn(&id_, command.front().c_str(), &files, nullptr, pointers_to(command).data(),
                                  pointers_to(environment).data());
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) throw std::system_error(error, std::generic_category(), command.front());
}

Process::~Process() {
    if (status_) return;
    signal(SIGKILL);
    waitpid(id_, nullptr, 0);
}

void Process::signal(int number) const {
    if (!status_) kill(id_, number);
}

int Process::exit_status() {
    int status = 0;
    if (!status_ && eventually([&] { return waitpid(id_, &status, WNOHANG) == id_; }))
        status_ = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    return status_.value_or(-1);
}

bool Process::says(const std::string& text) const {
    return eventually([&] { return out().find(text) != std::string::npos; });
}

Socket::Socket(int family, int type) : descriptor_(socket(family, type | SOCK_CLOEXEC, 0)) {}

Socket::Socket(Socket&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), received_(std::move(other.received_)) {}

Socket::~Socket() {
    if (descriptor_ >= 0) close(descriptor_);
}

Socket Socket::connected_to(const std::string& path) {
    Socket result(AF_UNIX, SOCK_STREAM);
    attach(connect, result.descriptor_, path);
    return result;
}

Socket Socket::connected_to_loopback(unsigned port) {
    Socket result(AF_INET, SOCK_STREAM);
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    if (connect(result.descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
        throw std::system_error(errno, std::generic_category(), "connect");
    return result;
}

Socket Socket::bound_to(const std::string& path) {
    Socket result(AF_UNIX, SOCK_DGRAM);
    attach(bind, result.descriptor_, path);
    return result;
}

Socket Socket::listening_at(const std::string& path) {
    Socket result(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK);
    attach(bind, result.descriptor_, path);
    listen(result.descriptor_, 0);
    return result;
}

Socket Socket::accept() const {
    int client = -1;
    const bool came = eventually([&] {
        client = accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC);
        return client >= 0;
    });
    if (!came) throw std::system_error(errno, std::generic_category(), "accept");
    return Socket(client);
}

void Socket::send(const std::string& text) const { ::send(descriptor_, text.data(), text.size(), MSG_NOSIGNAL); }

std::string Socket::receive_through(const std::string& text) {
    eventually([&] {
        std::array<char, 4096> chunk{};
        const ssize_t count = recv(descriptor_, chunk.data(), chunk.size(), MSG_DONTWAIT);
        if (count > 0) received_.append(chunk.data(), count);
        return count == 0 || received_.find(text) != std::string::npos;
    });
    if (received_.find(text) == std::string::npos) return {};
    std::string result = received_.substr(0, received_.find(text) + text.size());
    received_.erase(0, result.size());
    return result;
}

}  // namespace weft
