#include "config/partitions_yaml.hpp"
#include "config/readers.hpp"
#include "config/values.hpp"
#include "yaml/document.hpp"

namespace weft::config {
namespace {

/// Aliases could otherwise blow a small file up.
constexpr std::size_t kLongestValue = 65536;

void append(std::string& list, const std::string& item) {
    if (!list.empty()) list += ',';
    list += item;
    if (list.size() > kLongestValue) fail("longer than the limit of {} bytes", kLongestValue);
}

/// A list becomes the comma-separated text that opensm.conf would hold.
std::string flat_text(const YAML::Node& node) {
    if (node.IsMap()) fail("expected a value or a list, not a map");
    std::string text;
    if (node.IsScalar() && node.Scalar() != "(null)") append(text, std::string(trim(node.Scalar())));
    if (!node.IsSequence()) return text;
    for (const YAML::Node& item : node) {
        if (!item.IsScalar()) fail("expected a list of plain values");
        append(text, item.Scalar());
    }
    return text;
}

std::string lines_text(const YAML::Node& list) {
    if (!list.IsSequence() && !list.IsNull()) fail("expected a list of lines such as 'key value'");
    std::string text;
    for (const YAML::Node& item : list) {
        if (!item.IsScalar()) fail("expected a list of lines such as 'key value'");
        text += item.Scalar() + "\n";
        if (text.size() > kMebibyte) fail("longer than the limit of 1 MiB");
    }
    return text;
}

std::string value_text(const Option& option, const YAML::Node& node) {
    if (option.key == kForeignKeys) return lines_text(node);
    // An empty list allows nobody, whereas empty text would allow everybody.
    if (option.key == "allowed_sm_guids" && node.IsSequence() && node.size() == 0) return "0";
    if (!node.IsMap() || option.key != "engine_options") return flat_text(node);
    std::string text;
    for (const auto& entry : node) append(text, flat_text(entry.first) + "=" + flat_text(entry.second));
    return text;
}

Assignment read_entry(const TextFile& file, const YAML::Node& key, const YAML::Node& value, Warnings& warnings) {
    const Line line{file.name, key.Mark().line + 1, {}};
    const Option* option = find_option(key.Scalar());
    if (!option) {
        // A forgotten blank or colon makes a value part of the key, and the value may be secret.
        const std::string word = key.Scalar().substr(0, key.Scalar().find_first_of(" \t:="));
        if (find_option(word)) line.fail("write '{}: VALUE'", word);
        const Option* meant = similar_option(word);
        line.fail("unknown key {}{}", quote_unknown_key(word),
                  meant ? fmt::format("; did you mean {}?", meant->key) : "");
    }
    Assignment assignment{option, {}, Source::yaml_file, line.place()};
    assignment.spelling = lower_case(key.Scalar());
    if (option->key == "partitions") {
        assignment.partitions = read_partitions_yaml(file, value, warnings);
        assignment.partitions_text = YAML::Dump(value);
        return assignment;
    }
    try {
        assignment.value = value_text(*option, value);
    } catch (const Error& error) {
        throw Error(assignment.message(error.what()));
    }
    return assignment;
}

/// A slip may put a key's value on any line, so no long number is shown.
std::string without_secrets(std::string_view line) {
    constexpr std::string_view kKey = "_key";
    if (const std::size_t key = lower_case(line).find(kKey); key != std::string::npos)
        return without_long_numbers(line.substr(0, key + kKey.size())) + "...";
    return without_long_numbers(line);
}

}  // namespace

Assignments read_weft_yaml(const TextFile& file, Warnings& warnings) {
    const yaml::Document document(file, without_secrets);
    return document.read([&](const YAML::Node& root) {
        if (!root.IsMap() && !root.IsNull()) yaml::reject(root, "expected lines of 'key: value'");
        Assignments assignments;
        for (const auto& entry : root) {
            Assignment assignment = read_entry(file, entry.first, entry.second, warnings);
            if (const Assignment* earlier = last_assignment(assignments, assignment.option->key))
                throw Error(assignment.message("already set at " + earlier->place));
            assignment.excerpt = document.excerpt(entry.first.Mark().line + 1);
            assignments.push_back(std::move(assignment));
        }
        return assignments;
    });
}

}  // namespace weft::config
