#include "state/store.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

namespace weft {
namespace {

constexpr std::size_t kLargestFile = 64 * kMebibyte;

class OpenFile {
public:
    OpenFile(std::string path, int flags, mode_t mode = 0)
        : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, mode)) {
        check(descriptor_);
    }
    OpenFile(const OpenFile&) = delete;
    OpenFile& operator=(const OpenFile&) = delete;
    ~OpenFile() { ::close(descriptor_); }

    void lock() const { check(flock(descriptor_, LOCK_EX)); }
    void sync() const { check(fsync(descriptor_)); }
    void write(std::string_view text) const {
        while (!text.empty()) text.remove_prefix(check(::write(descriptor_, text.data(), text.size())));
    }
    void rename(const std::string& to) const { check(std::rename(path_.c_str(), to.c_str())); }

private:
    ssize_t check(ssize_t result) const {
        if (result < 0) fail("{}: {}", path_, std::strerror(errno));
        return result;
    }

    std::string path_;
    int descriptor_;
};

}  // namespace

TextFile DirectoryStore::read(const std::string& name) const {
    const std::string path = directory_ + "/" + name;
    if (is_absent(path)) return {path, {}};
    return read_text_file(path, kLargestFile);
}

void DirectoryStore::update(const std::string& name, const Edit& edit) {
    std::error_code reported_by_open;
    std::filesystem::create_directories(directory_, reported_by_open);
    const OpenFile directory(directory_, O_RDONLY | O_DIRECTORY);
    directory.lock();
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
    unlink((path + ".tmp").c_str());
    const OpenFile temporary(path + ".tmp", O_WRONLY | O_CREAT | O_EXCL, 0640);
    temporary.write(text);
    temporary.sync();
    temporary.rename(path);
    directory.sync();
}

}  // namespace weft
