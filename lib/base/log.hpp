#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

namespace weft {

enum class Level {
    error,
    warning,
    /// A change of state that scripts wait for. It is logged whatever the flags.
    milestone,
    info,
    verbose,
    debug,
};

class Log {
public:
    virtual ~Log() = default;
    virtual bool wants(Level level) const = 0;
    virtual void write(Level level, std::string_view text) = 0;

    template <typename... Args>
    void operator()(Level level, fmt::format_string<Args...> format, Args&&... args) {
        if (wants(level)) write(level, fmt::format(format, std::forward<Args>(args)...));
    }
};

class SilentLog final : public Log {
public:
    bool wants(Level /*level*/) const override { return false; }
    void write(Level /*level*/, std::string_view /*text*/) override {}
};

}  // namespace weft
