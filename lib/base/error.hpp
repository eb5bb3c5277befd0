#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace weft {

/// A failure whose text is ready to be shown to an operator.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
    throw Error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace weft
