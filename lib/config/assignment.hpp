#pragma once

#include "base/error.hpp"
#include "config/option.hpp"

namespace weft::config {

enum class Source { flag, opensm_file, yaml_file };

/// One setting as somebody wrote it. Every reader produces these, and the last one for a key wins.
struct Assignment {
    const Option* option = nullptr;
    /// Empty for "unset".
    std::string value;
    Source source = Source::flag;
    /// "opensm.conf:12", or the flag.
    std::string place;
    /// The value of `partitions`, which is not text.
    std::shared_ptr<const policy::Partitions> partitions;
    /// The same as YAML.
    std::string partitions_text;
    /// Shows the line of a YAML file, after an error.
    std::string excerpt;
    /// The key as the file has it, in lower case, which may be another manager's name for it.
    std::string spelling;

    std::optional<StandIn> stand_in() const {
        return option->value.stand_in ? option->value.stand_in(value) : std::nullopt;
    }
    std::string message(std::string_view text) const {
        return source == Source::flag ? fmt::format("{} ({}): {}", place, option->key, text)
                                      : fmt::format("{}: {}: {}", place, option->key, text);
    }
};

using Assignments = std::vector<Assignment>;
/// The lines of an opensm.conf whose keys Weft does not know.
using ForeignLines = std::vector<std::string>;
using Warnings = std::vector<std::string>;

/// The one in effect for `key`, or null.
inline const Assignment* last_assignment(const Assignments& assignments, std::string_view key) {
    const Assignment* last = nullptr;
    for (const Assignment& assignment : assignments)
        if (assignment.option->key == key) last = &assignment;
    return last;
}

/// Whether some build of OpenSM has this path as the default for the file called `name`.
inline bool is_stock_path(const std::string& path, const std::string& name) {
    return path == "/etc/opensm/" + name || path == "/etc/rdma/" + name || path == "/usr/local/etc/opensm/" + name;
}

}  // namespace weft::config
