#include "config/partition_builder.hpp"
#include "config/readers.hpp"

namespace weft::config {
namespace {

struct PartitionWord {
    explicit PartitionWord(std::string_view text) : name(trim(text.substr(0, text.find('=')))) {
        if (const std::size_t equals = text.find('='); equals != std::string_view::npos)
            value = trim(text.substr(equals + 1));
    }
    bool is_mgid() const { return value && lower_case(name) == "mgid"; }

    std::string_view name;
    PartitionBuilder::FlagValue value;
};

void pass_over_flag(PartitionBuilder& builder, const Line& line, std::string_view text) {
    if (!trim(text).empty()) builder.remarks().add(line, "unknown flag {}, passed over", quote(trim(text)));
}

/// `[name][=pkey][,flag...]`
void read_partition_head(PartitionBuilder& builder, const Line& line, std::string_view head) {
    const std::size_t comma = std::min(head.find(','), head.size());
    PartitionWord first(head.substr(0, comma));
    if (!first.value && !first.name.empty() && first.name[0] >= '0' && first.name[0] <= '9')
        first.value = std::exchange(first.name, {});
    builder.define(line, first.name, first.value);
    for (const std::string_view text : split(head.substr(comma), ",")) {
        const PartitionWord flag(text);
        if (flag.is_mgid()) line.fail("mgid= belongs after the ':', on a line of its own");
        if (!builder.flag(line, flag.name, flag.value)) pass_over_flag(builder, line, text);
    }
}

/// Members, up to an `mgid`, whose flags take the rest.
void read_partition_body(PartitionBuilder& builder, const Line& line, std::string_view body) {
    bool in_group = false;
    for (const std::string_view text : split(body, ",")) {
        const PartitionWord word(text);
        if (word.is_mgid()) {
            builder.group(line, word.value.value_or(""));
            in_group = true;
        } else if (in_group) {
            if (text.find(':') != std::string_view::npos)
                line.fail("expected a flag of the group, not {}; is a ';' missing?", quote(trim(text)));
            if (!builder.group_flag(line, word.name, word.value)) pass_over_flag(builder, line, text);
        } else if (!trim(text).empty()) {
            builder.member(line, trim(text));
        }
    }
}

/// Only an address has a colon in a list of members.
bool starts_definition(std::string_view text) {
    const std::size_t colon = text.find(':');
    if (colon == std::string_view::npos) return false;
    const std::string before = lower_case(text.substr(0, colon));
    const std::string_view group = text.substr(colon - std::min<std::size_t>(colon, 4), 19);
    return before.find("mgid") == std::string::npos && !(group.size() == 19 && group[9] == ':' && group[14] == ':');
}

}  // namespace

std::shared_ptr<const policy::Partitions> read_partitions_conf(const TextFile& file, Warnings& warnings) {
    PartitionBuilder builder(warnings);
    int open_since = 0;
    for (const Line& line : file.lines_without_comments()) {
        for (std::string_view rest = line.text; !rest.empty();) {
            const std::size_t end = rest.find(';');
            std::string_view piece = trim(rest.substr(0, end));
            rest = end == std::string_view::npos ? "" : rest.substr(end + 1);
            if (open_since && starts_definition(piece))
                line.fail("a definition starts here, but that of line {} has not ended with ';'", open_since);
            if (!open_since && !piece.empty()) {
                const std::size_t colon = piece.find(':');
                if (colon == std::string_view::npos)
                    line.fail("expected NAME=PKEY, any flags and ':' on one line, not {}", quote(piece));
                read_partition_head(builder, line, piece.substr(0, colon));
                piece.remove_prefix(colon + 1);
                open_since = line.number;
            }
            read_partition_body(builder, line, piece);
            if (end != std::string_view::npos) open_since = 0;
        }
    }
    // OpenSM takes such a file.
    if (open_since)
        builder.remarks().add(Line{file.name, open_since},
                              "this definition does not end with ';'; is the file cut short?");
    return builder.finish();
}

}  // namespace weft::config
