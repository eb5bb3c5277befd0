#include "tools/weft-sim/directory.hpp"

#include <sys/file.h>
#include <sys/stat.h>

#include "base/error.hpp"
#include "tools/weft-sim/protocol.hpp"

namespace weft::sim {
namespace {

constexpr const char* kLockName = "weft-sim.lock";

std::filesystem::path make_directory(const std::optional<std::string>& named) {
    std::string path = named ? *named : (std::filesystem::temp_directory_path() / "weft-sim-XXXXXX").string();
    if (named ? mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST : !mkdtemp(path.data()))
        fail("cannot create {}: {}", path, std::strerror(errno));
    return std::filesystem::canonical(path);
}

}  // namespace

PrivateDirectory::PrivateDirectory(const std::optional<std::string>& named)
    : path_(make_directory(named)), is_kept_(named.has_value()) {
    // The lock also marks the directory as one whose files we may replace.
    const std::filesystem::path lock = path_ / kLockName;
    if (!std::filesystem::is_empty(path_) && !std::filesystem::exists(lock))
        fail("{} is neither empty nor from an earlier simulation", path_.string());
    lock_ = open(lock.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (lock_ < 0 || flock(lock_, LOCK_EX | LOCK_NB) != 0) {
        close_descriptor(lock_);
        fail("cannot use {}: {}", path_.string(),
             errno == EWOULDBLOCK ? "another simulation is running there" : std::strerror(errno));
    }
    remove_live_files();
}

PrivateDirectory::~PrivateDirectory() {
    remove_live_files();
    if (std::error_code ignored; !is_kept_) std::filesystem::remove_all(path_, ignored);
    close_descriptor(lock_);
}

void PrivateDirectory::remove_live_files() const {
    std::error_code ignored;
    for (const char* name : {"socket", "sysfs"}) std::filesystem::remove_all(path_ / name, ignored);
}

void await_simulation_end(const std::filesystem::path& directory) {
    const int lock = open((directory / kLockName).c_str(), O_RDONLY | O_CLOEXEC);
    if (lock >= 0) flock(lock, LOCK_SH);
    close_descriptor(lock);
}

}  // namespace weft::sim
