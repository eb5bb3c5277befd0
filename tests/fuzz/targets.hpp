// Everything that takes untrusted bytes, for libFuzzer. Each target has a folder of the same name in seeds/.
#pragma once

#include <span>
#include <string>

namespace weft::fuzz {

struct Target {
    std::string_view name;
    /// Throws an Error to refuse the input. Any other exception is a finding.
    void (*take)(const std::string& input);
};

std::span<const Target> targets();

/// False if the target refuses the input. Throws if it does so in words that are not fit for a log.
bool accepts(const Target& target, const std::string& input);

}  // namespace weft::fuzz
