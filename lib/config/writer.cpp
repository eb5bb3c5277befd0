#include "config/writer.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <yaml-cpp/yaml.h>

#include <cstring>

#include "base/text.hpp"

namespace weft::config {
namespace {

/// Nothing if the key is to be left out.
std::optional<std::string> value_to_write(const Option& option, const Given& given) {
    const Assignment* assignment = last_assignment(given.assignments, option.key);
    if (option.key == "partitions" || option.key == kForeignKeys || (option.hides_default && !assignment))
        return std::nullopt;
    // What Weft does not follow may mean something to another manager.
    if (assignment && (!option.value.show || assignment->stand_in())) return assignment->value;
    return option.value.show ? std::optional(option.value.show(given.settings)) : std::nullopt;
}

/// Another manager knows a key only by its own name for it.
std::string key_to_write(const Option& option, const Given& given) {
    std::string key = option.key;
    for (const Assignment& assignment : given.assignments)
        if (assignment.option == &option && !assignment.spelling.empty()) key = assignment.spelling;
    return key;
}

std::string remark_on(const Option& option) {
    return option.value.support == Support::works ? fmt::format("# {}\n", option.help) : "";
}

std::string opensm_lines(const Option& option, const std::string& key, const std::string& value) {
    if (value.find_first_of("#\n") != std::string::npos || trim(value) != value)
        fail("{}: opensm.conf cannot hold {}; write a file that ends in .yaml", option.key, quote(value));
    const bool repeats = option.value.kind == Kind::repeated;
    std::string lines;
    for (const std::string_view item : split(value, repeats ? "," : "")) lines += fmt::format("{} {}\n", key, item);
    return value.empty() ? key + " (null)\n" : lines;
}

}  // namespace

std::string as_opensm_conf(const Given& given) {
    if (const Assignment* inline_policy = last_assignment(given.assignments, "partitions");
        inline_policy && inline_policy->partitions)
        throw Error(inline_policy->message(
            "opensm.conf cannot hold these; put them in a partitions.conf, or write a file that ends in .yaml"));
    std::string text = "# Written by weftd -c.\n";
    for (const Option& option : option_table()) {
        const auto value = value_to_write(option, given);
        const std::string key = key_to_write(option, given);
        if (value && !(option.is_own && key == option.key && value == option.value.show(Settings{})))
            text += "\n" + remark_on(option) + opensm_lines(option, key, *value);
    }
    if (!given.foreign_lines.empty())
        text += "\n# Weft does not know these keys.\n" + join(given.foreign_lines, "\n") + "\n";
    return text;
}

std::string as_weft_yaml(const Given& given) {
    std::string text = "# Written by weftd -c.\n";
    const auto add = [&](const Option& option, const YAML::Node& value) {
        YAML::Node entry;
        entry[key_to_write(option, given)] = value;
        text += "\n" + remark_on(option) + YAML::Dump(entry) + "\n";
    };
    for (const Option& option : option_table()) {
        const Assignment* assignment = last_assignment(given.assignments, option.key);
        if (assignment && assignment->partitions) add(option, YAML::Load(assignment->partitions_text));
        if (const auto value = value_to_write(option, given))
            add(option, value->empty() ? YAML::Node() : YAML::Node(*value));
    }
    if (!given.foreign_lines.empty()) add(*find_option(kForeignKeys), YAML::Node(given.foreign_lines));
    return text;
}

void write_configuration(const Given& given, const std::string& path) {
    const std::string text = names_yaml(path) ? as_weft_yaml(given) : as_opensm_conf(given);
    const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    const bool is_written = descriptor >= 0 && dprintf(descriptor, "%s", text.c_str()) >= 0;
    if (descriptor < 0 || ::close(descriptor) != 0 || !is_written)
        fail("cannot write {}: {}", path, std::strerror(errno));
}

std::string public_settings(const Settings& settings) {
    std::string text;
    for (const Option& option : option_table()) {
        if (!option.value.show || option.value.kind == Kind::secret) continue;
        const std::string value = option.value.show(settings);
        text += fmt::format("{} {}\n", option.key, value.empty() ? "(null)" : printable(value));
    }
    return text;
}

}  // namespace weft::config
