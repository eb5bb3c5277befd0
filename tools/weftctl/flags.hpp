#pragma once

#include <map>
#include <optional>
#include <span>

#include "base/error.hpp"
#include "tools/weftctl/commands.hpp"

namespace weft::ctl {

/// A mistake on the command line, which has its own exit status.
struct UsageError : Error {
    using Error::Error;
};

struct Flag {
    const char* name = nullptr;
    char letter = 0;
    bool takes_value = false;
};

/// A command line taken apart. Flags and operands may come in any order.
class ParsedArguments {
public:
    /// Throws a UsageError for a flag that is not among `flags`.
    ParsedArguments(Arguments arguments, std::span<const Flag> flags);

    bool has(const std::string& name) const { return values_.contains(name); }
    /// The last, if the flag was repeated.
    std::optional<std::string> value(const std::string& name) const;
    Arguments values(const std::string& name) const { return has(name) ? values_.at(name) : Arguments{}; }
    /// Throws a UsageError that shows `usage` unless there are exactly `count`.
    const Arguments& operands(std::size_t count, std::string_view usage) const { return operands(count, count, usage); }
    const Arguments& operands(std::size_t least, std::size_t most, std::string_view usage) const;
    void add(const std::string& name, const std::string& value) { values_[name].push_back(value); }

private:
    std::map<std::string, Arguments> values_;
    Arguments operands_;
};

}  // namespace weft::ctl
