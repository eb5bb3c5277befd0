#include "base/replace_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <memory>

namespace weft {
namespace {

/// Of a temporary file's name. No operator's copy of a file has it.
constexpr std::string_view kTemporaryPrefix = ".weft-new.";

void check_call(bool succeeded) {
    if (!succeeded) throw std::system_error(errno, std::generic_category());
}

std::string directory_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1) + "."; }

/// A writer holds the lock of its temporary file, so one without a lock was left by a process that was killed.
void remove_abandoned_files(const std::string& directory) {
    std::error_code unreadable;
    for (std::filesystem::directory_iterator entry(directory, unreadable), end; entry != end;
         entry.increment(unreadable)) {
        if (!entry->path().filename().native().starts_with(kTemporaryPrefix)) continue;
        const int descriptor = open(entry->path().c_str(), O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (descriptor < 0) continue;
        if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) unlink(entry->path().c_str());
        close(descriptor);
    }
}

/// A new file, which is locked for as long as this lives.
class LockedTemporary {
public:
    explicit LockedTemporary(const std::string& directory) {
        while (!create(directory)) close(descriptor_);
    }
    LockedTemporary(const LockedTemporary&) = delete;
    LockedTemporary& operator=(const LockedTemporary&) = delete;
    ~LockedTemporary() { close(descriptor_); }

    const char* path() const { return path_.c_str(); }
    int descriptor() const { return descriptor_; }

private:
    /// False if another writer took it for abandoned before it was locked.
    bool create(const std::string& directory) {
        path_ = fmt::format("{}/{}XXXXXX", directory, kTemporaryPrefix);
        descriptor_ = mkostemp(path_.data(), O_CLOEXEC);
        check_call(descriptor_ >= 0);
        // On a file system without locks, nobody removes it either.
        if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0) return errno != EWOULDBLOCK;
        return access(path(), F_OK) == 0 || errno != ENOENT;
    }

    std::string path_;
    int descriptor_ = -1;
};

void fill_file(int descriptor, const std::function<void(std::FILE*)>& write, const ReplaceOptions& options) {
    // The stream closes its descriptor, and the lock must outlast that.
    const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    check_call(copy >= 0);
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(fdopen(copy, "w"), std::fclose);
    if (!file) close(copy);
    check_call(file != nullptr);
    write(file.get());
    check_call(std::fflush(file.get()) == 0 && std::ferror(file.get()) == 0);
    check_call(fchmod(descriptor, options.mode) == 0);
    if (options.is_durable) check_call(fsync(descriptor) == 0);
}

void sync_directory_of(const std::string& path) {
    const int descriptor = open(directory_of(path).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    check_call(descriptor >= 0);
    const bool is_synced = fsync(descriptor) == 0;
    close(descriptor);
    check_call(is_synced);
}

}  // namespace

void replace_file(const std::string& path, const std::function<void(std::FILE*)>& write,
                  const ReplaceOptions& options) try {
    const std::string directory =
        options.temporary_directory.empty() ? directory_of(path) : options.temporary_directory;
    remove_abandoned_files(directory);
    const LockedTemporary temporary(directory);
    try {
        fill_file(temporary.descriptor(), write, options);
        check_call(std::rename(temporary.path(), path.c_str()) == 0);
    } catch (...) {
        unlink(temporary.path());
        throw;
    }
    if (options.is_durable) sync_directory_of(path);
} catch (const std::system_error& error) {
    throw FileError(path, error.code());
}

void replace_file(const std::string& path, std::string_view text, const ReplaceOptions& options) {
    const auto write = [text](std::FILE* file) {
        check_call(text.empty() || std::fwrite(text.data(), text.size(), 1, file) == 1);
    };
    replace_file(path, write, options);
}

}  // namespace weft
