#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/scheduler.hpp"

namespace weft::sim {

using Words = std::vector<std::string>;

/// Each word ends in NUL.
std::string pack(const Words& words);
Words unpack(std::string_view packed);

/// A mistake on the command line.
struct UsageError : Error {
    using Error::Error;
};

/// Flags, which all take a value, and operands in any order; then perhaps `--` and a command.
struct Options {
    /// Throws a UsageError for a flag that is not among `known`.
    Options(const Words& words, std::initializer_list<std::string_view> known);

    /// The last, if the flag was repeated.
    std::optional<std::string> value(const std::string& flag) const;
    Words values(const std::string& flag) const { return flags.contains(flag) ? flags.at(flag) : Words{}; }
    std::uint64_t number(const std::string& flag, std::uint64_t otherwise, std::uint64_t most) const;
    /// How long to wait for the subnet.
    Duration timeout() const;

    std::map<std::string, Words> flags;
    Words operands;
    Words command;
};

}  // namespace weft::sim
