#include "state/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "base/replace_file.hpp"

namespace weft {
namespace {

constexpr std::size_t kLargestFile = 64 * kMebibyte;

/// Instances that share a directory take turns.
class DirectoryLock {
public:
    explicit DirectoryLock(const std::string& path)
        : descriptor_(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
        if (descriptor_ >= 0 && flock(descriptor_, LOCK_EX) == 0) return;
        const int cause = errno;
        ::close(descriptor_);
        fail("{}: {}", path, std::strerror(cause));
    }
    DirectoryLock(const DirectoryLock&) = delete;
    DirectoryLock& operator=(const DirectoryLock&) = delete;
    ~DirectoryLock() { ::close(descriptor_); }

private:
    int descriptor_;
};

}  // namespace

TextFile DirectoryFiles::read(const std::string& name) const {
    const std::string path = directory_ + "/" + name;
    if (is_absent(path)) return {path, {}};
    return read_text_file(path, kLargestFile);
}

std::vector<std::string> DirectoryFiles::names() const try {
    std::vector<std::string> names;
    if (is_absent(directory_)) return names;
    for (const auto& entry : std::filesystem::directory_iterator(directory_)) names.push_back(entry.path().filename());
    return names;
} catch (const std::filesystem::filesystem_error& error) {
    fail("{}: {}", directory_, error.code().message());
}

void DirectoryFiles::update(const std::string& name, const Edit& edit) {
    std::error_code reported_by_open;
    std::filesystem::create_directories(directory_, reported_by_open);
    const DirectoryLock lock(directory_);
    const std::string path = directory_ + "/" + name;
    TextFile present{path, {}};
    try {
        present = read(name);
    } catch (const Error&) {
        // A damaged file was reported when it was first read, and is now replaced. One that is closed to us may hold
        // another instance's records.
        if (access(path.c_str(), R_OK) != 0) throw;
    }
    const std::string text = edit(present);
    if (text == present.text) return;
    replace_file(path, text, {.mode = 0640, .is_durable = true});
}

void DirectoryFiles::remove(const std::string& name) {
    const std::string path = directory_ + "/" + name;
    if (::unlink(path.c_str()) != 0 && errno != ENOENT) fail("{}: {}", path, std::strerror(errno));
}

}  // namespace weft
