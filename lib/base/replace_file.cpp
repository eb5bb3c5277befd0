#include "base/replace_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <memory>

namespace weft {
namespace {

void check_call(bool succeeded) {
    if (!succeeded) throw std::system_error(errno, std::generic_category());
}

/// Closes `descriptor`.
void fill_file(int descriptor, const std::function<void(std::FILE*)>& write, const ReplaceOptions& options) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(fdopen(descriptor, "w"), std::fclose);
    if (!file) close(descriptor);
    check_call(file != nullptr);
    write(file.get());
    check_call(std::fflush(file.get()) == 0 && std::ferror(file.get()) == 0);
    check_call(fchmod(descriptor, options.mode) == 0);
    if (options.is_durable) check_call(fsync(descriptor) == 0);
}

void sync_directory_of(const std::string& path) {
    const std::string directory = path.substr(0, path.rfind('/') + 1) + ".";
    const int descriptor = open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    check_call(descriptor >= 0);
    const bool is_synced = fsync(descriptor) == 0;
    close(descriptor);
    check_call(is_synced);
}

}  // namespace

void replace_file(const std::string& path, const std::function<void(std::FILE*)>& write,
                  const ReplaceOptions& options) try {
    std::string temporary =
        (options.temporary_directory.empty() ? path : options.temporary_directory + "/new") + ".XXXXXX";
    const int descriptor = mkostemp(temporary.data(), O_CLOEXEC);
    check_call(descriptor >= 0);
    try {
        fill_file(descriptor, write, options);
        check_call(std::rename(temporary.c_str(), path.c_str()) == 0);
    } catch (...) {
        unlink(temporary.c_str());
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
