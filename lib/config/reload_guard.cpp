#include "config/reload_guard.hpp"

#include <algorithm>
#include <filesystem>

namespace weft {
namespace {

/// A pipe is left alone, since it can be read only once.
bool holds_text(const std::string& path) {
    std::error_code unreadable;
    return std::filesystem::is_regular_file(path, unreadable) && !read_text_file(path, kMebibyte).lines().empty();
}

/// Whether `fresh` would be read even if `old` were as it was. The sample, which is all comments, would not.
bool takes_precedence(const std::optional<std::string>& fresh, const std::optional<std::string>& old) {
    if (!fresh || !old) return false;
    const std::vector<std::string> search = config::default_files();
    return std::ranges::find(search, *fresh) < std::ranges::find(search, *old) &&
           !read_text_file(*fresh, kMebibyte).lines_without_comments().empty();
}

}  // namespace

ReloadGuard::ReloadGuard(std::optional<std::string> file)
    : file_(std::move(file)), had_text_(file_ && holds_text(*file_)) {}

std::string ReloadGuard::damage() const {
    if (file_ && is_absent(*file_)) return *file_ + " has gone";
    if (file_ && had_text_ && !holds_text(*file_))
        return *file_ + " has become empty (to return to the defaults, leave a comment in it)";
    return {};
}

config::Configuration ReloadGuard::reload(const config::CommandLine& command_line, const Settings& running) const {
    // The file is looked at before and after, as somebody may be writing it just now.
    const std::string before = damage();
    config::Configuration fresh = config::reload(command_line, running);
    const std::string cause = before.empty() ? damage() : before;
    if (!cause.empty() && !takes_precedence(fresh.file, file_)) throw Error(cause);
    return fresh;
}

}  // namespace weft
