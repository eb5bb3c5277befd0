#include <yaml-cpp/yaml.h>

#include "config/partitions_yaml.hpp"
#include "config/readers.hpp"
#include "config/values.hpp"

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

std::string value_text(const Option& option, const YAML::Node& node) {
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

/// The lines that the parser would pass over in silence are refused here.
YAML::Node parse_only_document(const TextFile& file) {
    std::optional<Line> first;
    bool ended = false;
    for (const Line& line : file.lines_without_comments()) {
        if (line.text == "---" || line.text == "...")
            ended = first.has_value();
        else if (ended)
            line.fail("expected one YAML document, but a second starts here");
        else if (!first && !line.text.starts_with('%'))
            first = line;
    }
    try {
        const YAML::Node root = YAML::Load(file.text);
        if (first && !root.IsMap()) first->fail("expected lines of 'key: value'");
        return root;
    } catch (const YAML::Exception& error) {
        fail("{}:{}: not valid YAML: {}", file.name, error.mark.line + 1, printable(error.msg));
    }
}

}  // namespace

Assignments read_weft_yaml(const TextFile& file, Warnings& warnings) {
    Assignments assignments;
    for (const auto& entry : parse_only_document(file)) {
        Assignment assignment = read_entry(file, entry.first, entry.second, warnings);
        if (const Assignment* earlier = last_assignment(assignments, assignment.option->key))
            throw Error(assignment.message("already set at " + earlier->place));
        assignments.push_back(std::move(assignment));
    }
    return assignments;
}

}  // namespace weft::config
