// How programs talk to a simulation: calls and replies, in turn, over a stream socket in its directory.
// The preload includes this too, so it needs no library and opens no path through what the preload replaces.
#pragma once

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

namespace weft::sim {

constexpr const char* kDirectoryVariable = "WEFT_SIM_DIR";
constexpr const char* kNodeVariable = "WEFT_SIM_NODE";
constexpr std::size_t kLongestPayload = std::size_t{1} << 28;

enum class Operation : std::uint32_t {
    /// Payload: words, each ending in NUL. The reply is text.
    command,
    /// Payload: a node. The reply is a directory that stands for `/`, and holds the node's sysfs as of now.
    refresh_sysfs,
    /// Payload: a node. Argument: the device's number. The connection then stands for the open file, and the reply
    /// carries a descriptor that is readable whenever the file is.
    open_umad,
    open_issm,
    /// Argument: the size of the buffer.
    read,
    write,
    /// Argument: the request. The payload and the reply are its structure.
    ioctl,
};

struct CallHeader {
    Operation operation;
    std::uint32_t argument;
    std::uint32_t size;
};

struct ReplyHeader {
    std::int32_t error;
    std::uint32_t size;
};

struct Reply {
    /// An errno.
    int error = 0;
    std::string payload;
    int descriptor = -1;
};

/// Room for one descriptor beside a reply's header.
struct ReplyEnvelope {
    ReplyHeader header{};
    iovec part{&header, sizeof header};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr message{nullptr, 0, &part, 1, control.data(), control.size()};
};

/// Empty if the variable is unset.
inline std::string environment(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

/// Through the C library: a sanitizer that has seen a socket used must see it closed, or takes the next file with its
/// number for the same.
inline void close_descriptor(int descriptor) {
    const int error = errno;
    if (descriptor >= 0) close(descriptor);
    errno = error;
}

/// A socket on which `attach`, bind or connect, has succeeded; or -1 and errno.
inline int simulation_socket(const std::string& directory, int (*attach)(int, const sockaddr*, socklen_t)) {
    const int folder = syscall(SYS_openat, AT_FDCWD, directory.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) return -1;
    sockaddr_un address{AF_UNIX};
    std::string path = directory + "/socket";
    if (path.size() >= sizeof address.sun_path) path = "/proc/self/fd/" + std::to_string(folder) + "/socket";
    path.copy(address.sun_path, path.size());
    int result = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (result >= 0 && attach(result, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
        close_descriptor(result);
        result = -1;
    }
    close_descriptor(folder);
    return result;
}

/// Repeats `step`, which takes the count of bytes done, until all are.
template <typename Step>
bool transfer(std::size_t size, Step step) {
    for (std::size_t done = 0; done < size;) {
        const ssize_t count = step(done);
        if (count == 0 || (count < 0 && errno != EINTR)) return false;
        if (count > 0) done += count;
    }
    return true;
}

/// The error is EIO if the simulation has gone.
inline Reply call(int socket, Operation operation, std::uint32_t argument, std::string_view payload) {
    if (payload.size() > kLongestPayload) return {ENOMEM};
    const CallHeader header{operation, argument, static_cast<std::uint32_t>(payload.size())};
    const std::string out = std::string(reinterpret_cast<const char*>(&header), sizeof header).append(payload);
    if (!transfer(out.size(),
                  [&](std::size_t done) { return send(socket, &out[done], out.size() - done, MSG_NOSIGNAL); }))
        return {EIO};

    ReplyEnvelope envelope;
    ssize_t count = 0;
    do count = recvmsg(socket, &envelope.message, MSG_WAITALL | MSG_CMSG_CLOEXEC);
    while (count < 0 && errno == EINTR);
    if (count != sizeof envelope.header) return {EIO};
    Reply reply{envelope.header.error, std::string(envelope.header.size, '\0')};
    if (const cmsghdr* rights = CMSG_FIRSTHDR(&envelope.message))
        std::memcpy(&reply.descriptor, CMSG_DATA(rights), sizeof(int));
    std::string& in = reply.payload;
    if (!transfer(in.size(), [&](std::size_t done) { return recv(socket, &in[done], in.size() - done, 0); }))
        return {EIO};
    return reply;
}

}  // namespace weft::sim
