// Real programs and sockets, as a test sees them.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace weft {

using Words = std::vector<std::string>;

/// Whether `condition` comes true. The time allowed only keeps a failing test from hanging.
bool eventually(const std::function<bool()>& condition);
/// Empty if there is no such file.
std::string content_of(const std::string& path);

class Process {
public:
    /// The program gets only `environment`. Its output goes to files whose paths start with `output`.
    Process(Words command, Words environment, std::string output);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    void signal(int number) const;
    /// Waits for the end. -1 if a signal caused it or it does not come.
    int exit_status();
    std::string out() const { return content_of(output_ + ".out"); }
    std::string err() const { return content_of(output_ + ".err"); }
    /// Waits for `text` on standard output.
    bool says(const std::string& text) const;

private:
    std::string output_;
    pid_t id_ = 0;
    std::optional<int> status_;
};

class Socket {
public:
    static Socket connected_to_loopback(unsigned port);
    /// A stream that is connected to `path`.
    static Socket connected_to(const std::string& path);
    /// Receives datagrams at `path`, as systemd does.
    static Socket bound_to(const std::string& path);
    /// Listens at `path`, with room in the backlog for one client.
    static Socket listening_at(const std::string& path);
    /// Waits for the next client of a listening socket.
    Socket accept() const;
    Socket(Socket&& other) noexcept;
    ~Socket();

    void send(const std::string& text) const;
    /// Waits for `text`, and returns what came up to its end; empty if it does not come.
    std::string receive_through(const std::string& text);

private:
    Socket(int family, int type);
    explicit Socket(int descriptor) : descriptor_(descriptor) {}

    int descriptor_;
    std::string received_;
};

}  // namespace weft
