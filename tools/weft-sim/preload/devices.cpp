#include "tools/weft-sim/preload/devices.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <filesystem>
#include <mutex>

#include "tools/weft-sim/protocol.hpp"

namespace weft::sim::preload {
namespace {

constexpr unsigned kInfinibandMajor = 231;
constexpr int kIsSmRetryMs = 50;

struct OpenDevice {
    /// One more than the program's descriptor, so that 0 is a free slot.
    std::atomic<int> key;
    /// Tells the descriptor from a later one of its number, should it be closed behind our back.
    std::atomic<ino_t> inode;
    std::atomic<int> connection;
    std::mutex turn;
};

/// Searched without a lock, since programs also write from signal handlers and after fork.
constinit std::array<OpenDevice, 256> open_devices{};

int failure(int error) {
    errno = error;
    return -1;
}

ino_t inode_of(int descriptor) {
    struct stat status {};
    return fstat(descriptor, &status) == 0 ? status.st_ino : 0;
}

OpenDevice* find_device(int descriptor) {
    if (descriptor < 0) return nullptr;
    for (OpenDevice& device : open_devices)
        if (device.key == descriptor + 1 && device.inode == inode_of(descriptor)) return &device;
    return nullptr;
}

bool remember_device(int descriptor, int connection) {
    for (OpenDevice& device : open_devices) {
        int vacant = 0;
        const bool is_claimed = device.key.compare_exchange_strong(vacant, descriptor + 1);
        if (!is_claimed) continue;
        device.connection = connection;
        device.inode = inode_of(descriptor);
        return true;
    }
    return false;
}

Reply call_device(int descriptor, Operation operation, std::uint32_t argument, std::string_view payload) {
    OpenDevice* device = find_device(descriptor);
    if (!device) return {EBADF};
    const std::scoped_lock lock(device->turn);
    return call(device->connection, operation, argument, payload);
}

int connect_to_simulation() { return simulation_socket(environment(kDirectoryVariable), connect); }

/// In its normal form; empty if it is none of the RDMA subsystem's.
std::string rdma_path(const char* path) {
    if (!path || path[0] != '/' || !std::strstr(path, "infiniband")) return {};
    std::string normal = std::filesystem::path(path).lexically_normal();
    return normal.starts_with("/sys/class/infiniband") || normal.starts_with("/dev/infiniband") ? normal : "";
}

std::optional<std::uint32_t> number_after(std::string_view prefix, std::string_view path) {
    if (!path.starts_with(prefix)) return std::nullopt;
    std::uint32_t number = 0;
    const auto [end, error] = std::from_chars(path.data() + prefix.size(), path.data() + path.size(), number);
    return error == std::errc{} && end == path.data() + path.size() ? std::optional(number) : std::nullopt;
}

int open_numbered(Operation operation, std::uint32_t number, int flags) {
    const int connection = connect_to_simulation();
    if (connection < 0) return failure(ENODEV);
    Reply reply = call(connection, operation, number, environment(kNodeVariable));
    while (reply.error == EAGAIN && !(flags & O_NONBLOCK)) {
        const bool interrupted = poll(nullptr, 0, kIsSmRetryMs) < 0;
        reply = interrupted ? Reply{EINTR} : call(connection, operation, number, environment(kNodeVariable));
    }
    if (reply.error == 0 && (reply.descriptor < 0 || !remember_device(reply.descriptor, connection)))
        reply.error = EMFILE;
    if (reply.error != 0) {
        close_descriptor(reply.descriptor);
        close_descriptor(connection);
        return failure(reply.error);
    }
    fcntl(reply.descriptor, F_SETFL, flags & O_NONBLOCK);
    return reply.descriptor;
}

}  // namespace

std::optional<std::string> simulated_path(const char* path) {
    const std::string normal = rdma_path(path);
    if (normal.empty()) return std::nullopt;
    const int connection = connect_to_simulation();
    const Reply root = call(connection, Operation::refresh_sysfs, 0, environment(kNodeVariable));
    close_descriptor(connection);
    return root.error == 0 ? root.payload + normal : "";
}

std::optional<int> open_device(const char* path, int flags) {
    const std::string normal = rdma_path(path);
    if (const auto number = number_after("/dev/infiniband/umad", normal))
        return open_numbered(Operation::open_umad, *number, flags);
    if (const auto number = number_after("/dev/infiniband/issm", normal))
        return open_numbered(Operation::open_issm, *number, flags);
    return std::nullopt;
}

bool is_real_device(int directory, const char* path) {
    const int error = errno;
    struct statx status {};
    const bool found = syscall(SYS_statx, directory, path, 0, STATX_TYPE, &status) == 0;
    errno = error;
    return found && S_ISCHR(status.stx_mode) && status.stx_rdev_major == kInfinibandMajor;
}

bool is_device(int descriptor) { return find_device(descriptor) != nullptr; }

ssize_t read_device(int descriptor, void* buffer, std::size_t size) {
    for (;;) {
        const Reply reply = call_device(descriptor, Operation::read, std::min(size, kLongestPayload), {});
        // ENOSPC comes with the beginning of the message.
        const std::size_t count = reply.payload.copy(static_cast<char*>(buffer), size);
        if (reply.error == 0) return static_cast<ssize_t>(count);
        if (reply.error != EAGAIN || fcntl(descriptor, F_GETFL) & O_NONBLOCK) return failure(reply.error);
        if (pollfd wanted{descriptor, POLLIN}; poll(&wanted, 1, -1) < 0) return -1;
    }
}

ssize_t write_device(int descriptor, const void* buffer, std::size_t size) {
    const Reply reply = call_device(descriptor, Operation::write, 0, {static_cast<const char*>(buffer), size});
    return reply.error == 0 ? static_cast<ssize_t>(size) : failure(reply.error);
}

int control_device(int descriptor, unsigned long request, void* structure) {
    auto* bytes = static_cast<char*>(structure);
    const std::size_t size = _IOC_SIZE(request);
    if (size != 0 && !bytes) return failure(EFAULT);
    const Reply reply = call_device(descriptor, Operation::ioctl, request, {bytes, size});
    reply.payload.copy(bytes, size);
    return reply.error == 0 ? 0 : failure(reply.error);
}

void forget_device(int descriptor) {
    OpenDevice* device = find_device(descriptor);
    if (!device) return;
    device->inode = 0;
    close_descriptor(device->connection);
    device->key = 0;
}

}  // namespace weft::sim::preload
