#pragma once

#include <sys/types.h>

#include <cstdio>
#include <functional>
#include <string>
#include <system_error>

#include "base/error.hpp"

namespace weft {

/// Its text is "PATH: REASON".
struct FileError : Error {
    FileError(const std::string& path, std::error_code reason) : Error(path + ": " + reason.message()), code(reason) {}
    std::error_code code;
};

struct ReplaceOptions {
    /// The umask does not apply.
    mode_t mode = 0644;
    /// Returns only when the file and its name are on the disk.
    bool is_durable = false;
    /// Where the temporary file is made, on the same file system. By default it is beside the file.
    std::string temporary_directory;
};

/// Writes a temporary file and renames it to `path`. A reader sees the old content or the new, and two writers never
/// mix theirs. Throws a FileError, also for a std::system_error from `write`, and then leaves no temporary file.
/// It removes the temporary files that killed writers have left in the same directory.
void replace_file(const std::string& path, const std::function<void(std::FILE*)>& write, const ReplaceOptions& options);
void replace_file(const std::string& path, std::string_view text, const ReplaceOptions& options);

}  // namespace weft
