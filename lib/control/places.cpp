#include "control/places.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"

namespace weft::control {
namespace {

namespace fs = std::filesystem;

std::string environment(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

}  // namespace

Places Places::of_real_daemon() {
    const std::string cache = environment("OSM_CACHE_DIR");
    return cache.empty() ? Places{"/var/cache/opensm", "/run/weft"} : Places{cache, cache};
}

Places Places::of_simulation() {
    if (const std::string cache = environment("OSM_CACHE_DIR"); !cache.empty())
        return {cache + "/simulation", cache + "/simulation"};
    std::string parent = environment("XDG_RUNTIME_DIR");
    // After `su` the variable may still name the other user's directory.
    if (access(parent.c_str(), W_OK) != 0) parent = environment("TMPDIR");
    const std::string directory = fmt::format("{}/weft-simulation-{}", parent.empty() ? "/tmp" : parent, geteuid());
    return {directory, directory, true};
}

std::string Places::socket_path(std::uint64_t port_guid) const {
    return fmt::format("{}/weft-{:#018x}.sock", runtime_directory, port_guid);
}

std::string Places::lock_path(std::uint64_t port_guid) const {
    return fmt::format("{}/weft-{:#018x}.lock", runtime_directory, port_guid);
}

std::vector<std::string> Places::socket_paths() const {
    std::error_code error;
    std::vector<std::string> paths;
    // A daemon that has moved to a spare port links that port's name to its socket.
    for (const fs::directory_entry& entry : fs::directory_iterator(runtime_directory, error))
        if (entry.path().filename().string().starts_with("weft-0x") && entry.path().extension() == ".sock" &&
            !entry.is_symlink(error))
            paths.push_back(entry.path());
    if (error == std::errc::permission_denied) fail("{}: {}", runtime_directory, error.message());
    std::ranges::sort(paths);
    return paths;
}

void Places::check_owner() const {
    struct stat status {};
    if (!must_be_private || lstat(runtime_directory.c_str(), &status) != 0) return;
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & (S_IRWXG | S_IRWXO)) != 0)
        fail("{} is not a directory that is yours alone; remove it, or set OSM_CACHE_DIR", runtime_directory);
}

void Places::prepare() const {
    std::error_code ignored;
    if (!must_be_private)
        fs::create_directories(runtime_directory, ignored);
    else if (mkdir(runtime_directory.c_str(), S_IRWXU) != 0 && errno != EEXIST)
        fail("cannot create {}: {}; set OSM_CACHE_DIR", runtime_directory, std::generic_category().message(errno));
    check_owner();
}

SocketName::SocketName(const std::string& path) : text_(path) {
    if (path.size() < sizeof(sockaddr_un::sun_path)) return;
    directory_ = open(fs::path(path).parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (directory_ >= 0) text_ = fmt::format("/proc/self/fd/{}/{}", directory_, fs::path(path).filename().string());
}

SocketName::~SocketName() {
    if (directory_ >= 0) close(directory_);
}

}  // namespace weft::control
