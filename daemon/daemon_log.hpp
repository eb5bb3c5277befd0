#pragma once

#include <atomic>
#include <cstdio>
#include <memory>

#include "base/log.hpp"

namespace spdlog {
class logger;
}

namespace weft {

/// The log, in OpenSM's line format. Any thread may write to it, and every line is flushed.
class DaemonLog final : public Log {
public:
    /// `destination` is a path, `stdout`, `-` or `stderr`. Throws an Error if it cannot be opened.
    DaemonLog(std::string destination, unsigned flags);
    ~DaemonLog() override;

    bool wants(Level level) const override;
    void write(Level level, std::string_view text) override;
    /// For whoever started us: whatever the flags, and also on standard error if the log is a file.
    void announce(Level level, std::string_view text);

    bool is_file() const { return file_ != nullptr; }
    void set_flags(unsigned flags) { flags_ = flags; }
    /// If the path cannot be opened, says so and stays with the old file.
    void reopen();

private:
    using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
    File open_file() const;

    std::string destination_;
    std::atomic<unsigned> flags_;
    File file_{nullptr, std::fclose};
    std::unique_ptr<spdlog::logger> logger_;
};

}  // namespace weft
