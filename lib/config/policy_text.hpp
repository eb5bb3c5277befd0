// What the readers of the policy files share: warnings, and values whose errors name the line.
#pragma once

#include "base/text.hpp"
#include "config/assignment.hpp"

namespace weft::config {

/// The warnings about one file, of which a generated file could otherwise have thousands.
class Remarks {
public:
    explicit Remarks(Warnings& warnings) : warnings_(warnings) {}

    template <typename... Args>
    void add(const Line& line, fmt::format_string<Args...> format, Args&&... args) {
        if (++count_ <= kMost) warnings_.push_back(line.message(format, std::forward<Args>(args)...));
        if (count_ == kMost + 1) warnings_.push_back(line.message("further warnings about this file are left out"));
    }

private:
    static constexpr std::size_t kMost = 20;

    Warnings& warnings_;
    std::size_t count_ = 0;
};

/// These throw an Error with the line, whose subject is `what`.
std::uint64_t number_at(const Line& line, std::string_view what, std::string_view text, std::uint64_t least,
                        std::uint64_t most);
std::uint8_t mtu_code_at(const Line& line, std::string_view what, std::string_view text);
std::uint8_t rate_code_at(const Line& line, std::string_view what, std::string_view text);

}  // namespace weft::config
