#include "config/command_line.hpp"

#include <getopt.h>

#include <algorithm>

#include "base/text.hpp"
#include "config/values.hpp"

namespace weft::config {
namespace {

/// A flag and what it does. Most come from the option table.
struct Handler {
    Flag flag;
    /// Empty to leave it out of `--help`.
    std::string_view help;
    std::function<void(CommandLine&, const std::string& argument)> act;
};

std::string spelling(const Flag& flag) {
    return flag.letter ? fmt::format("-{}", flag.letter) : fmt::format("--{}", flag.name);
}

/// Text that is no list of hexadecimal numbers stays as it is, for the option to refuse.
std::string with_hexadecimal_prefixes(const std::string& text) {
    std::vector<std::string> numbers;
    for (const std::string_view word : split(text, ",")) {
        const auto number = parse_hexadecimal(word);
        if (!number) return text;
        numbers.push_back(fmt::format("{:#x}", *number));
    }
    return numbers.empty() ? text : join(numbers, ",");
}

Handler assigning(const Option& option, const Flag& flag, std::string_view help) {
    return {flag, help, [&option, flag](CommandLine& line, const std::string& argument) {
                std::string value = flag.argument.empty() ? std::string(flag.implies) : argument;
                if (option.value.kind == Kind::hexadecimal || option.value.kind == Kind::secret)
                    value = with_hexadecimal_prefixes(value);
                if (value == "(null)") value.clear();
                line.assignments.push_back({&option, value, Source::flag, spelling(flag)});
            }};
}

void take_debug_level(CommandLine& line, const std::string& level) {
    constexpr std::array kKeys{"ignore_other_sm", "single_thread", "force_log_flush", "disable_multicast"};
    const auto number = parse_number(level);
    if (!number || *number >= kKeys.size()) fail("-d: expected a number from 0 to 3, not {}", quote(level));
    line.assignments.push_back({find_option(kKeys.at(*number)), "TRUE", Source::flag, "-d"});
}

std::vector<Handler> all_handlers() {
    using Text = const std::string&;
    std::vector<Handler> handlers{
        {{'F', "config", "FILE"},
         "a weft.yaml or an opensm.conf",
         [](CommandLine& line, Text file) { line.config_file = file; }},
        {{0, "simulate", "FABRIC"},
         "manage a topology file or a generated fabric",
         [](CommandLine& line, Text fabric) { line.simulate = fabric; }},
        {{'o', "once"}, "exit after the first sweep as master", [](CommandLine& line, Text) { line.once = true; }},
        {{0, "dry-run"},
         "read the fabric, and print what would be written",
         [](CommandLine& line, Text) { line.dry_run = true; }},
        {{'c', "create-config", "FILE"},
         "write the merged settings, and exit",
         [](CommandLine& line, Text file) { line.create_config = file; }},
        {{'J', "pidfile", "FILE"},
         "write the process id there",
         [](CommandLine& line, Text file) { line.pidfile = file; }},
        {{0, "list-keys"},
         "print what Weft does with each key",
         [](CommandLine& line, Text) { line.list_keys = true; }},
    };
    for (const Option& option : option_table())
        if (option.flag.name)
            handlers.push_back(
                assigning(option, option.flag, option.value.support == Support::works ? option.help : ""));
    handlers.insert(handlers.end(),
                    {{{'v', "verbose"}, "log one level more", [](CommandLine& line, Text) { ++line.verbosity; }},
                     assigning(*find_option("log_flags"), {'V', "V", {}, "0xff"}, "log everything"),
                     assigning(*find_option("port_search_ordering_file"), {0, "dimn_ports_file", "FILE"}, ""),
                     {{0, "version"}, "print the version", [](CommandLine& line, Text) { line.version = true; }},
                     {{'h', "help"}, "print this text", [](CommandLine& line, Text) { line.help = true; }},
                     {{'d', "debug", "N"}, "0 ignores other managers, 3 serves no multicast", take_debug_level}});
    return handlers;
}

/// The handlers as getopt wants them.
struct GetoptTables {
    static constexpr int kFirstCode = 256;

    explicit GetoptTables(const std::vector<Handler>& handlers) {
        for (const Handler& handler : handlers) {
            const Flag& flag = handler.flag;
            const int code = flag.letter ? flag.letter : kFirstCode + static_cast<int>(names.size());
            names.push_back({flag.name, flag.argument.empty() ? no_argument : required_argument, nullptr, code});
            if (flag.letter) letters += fmt::format("{}{}", flag.letter, flag.argument.empty() ? "" : ":");
        }
        names.push_back({});
    }
    std::size_t index_of(int code) const { return std::ranges::find(names, code, &option::val) - names.begin(); }

    /// Stop at the first operand, and tell a missing argument from an unknown flag.
    std::string letters = "+:";
    std::vector<option> names;
};

[[noreturn]] void refuse_flag(std::string_view word, const std::vector<Handler>& handlers) {
    word = word.substr(0, word.find('='));  // What follows may be a key.
    const std::string_view name = word.substr(std::min(word.find_first_not_of('-'), word.size()));
    std::vector<std::string> candidates;
    for (const Handler& handler : handlers)
        if (std::string_view(handler.flag.name).starts_with(name))
            candidates.push_back(fmt::format("--{}", handler.flag.name));
    if (candidates.size() == 1) fail("{} takes no value", candidates.front());
    if (!name.empty() && !candidates.empty()) fail("{} is ambiguous: {}", quote(word), join(candidates, ", "));
    const Option* meant = similar_option(name);
    if (meant && meant->flag.name) fail("unknown flag {}; did you mean --{}?", quote(word), meant->flag.name);
    fail("unknown flag {}; see --help", quote(word));
}

}  // namespace

CommandLine parse_command_line(std::vector<std::string> arguments) {
    const std::vector<Handler> handlers = all_handlers();
    const GetoptTables tables(handlers);
    arguments.insert(arguments.begin(), "weftd");
    std::vector<char*> words(arguments.size() + 1);
    std::ranges::transform(arguments, words.begin(), [](std::string& word) { return word.data(); });
    const int count = static_cast<int>(arguments.size());

    CommandLine line;
    optind = 0;
    for (;;) {
        const char* word = words[std::max(optind, 1)];
        const int code = getopt_long_only(count, words.data(), tables.letters.c_str(), tables.names.data(), nullptr);
        if (code == -1) break;
        if (code == ':') fail("{} needs a value; see --help", quote(word));
        if (code == '?' && std::string_view(word) != "-?") refuse_flag(word, handlers);
        handlers[tables.index_of(code == '?' ? 'h' : code)].act(line, optarg ? optarg : "");
    }
    if (line.dry_run && line.create_config) fail("give either --dry-run or -c");
    if (optind < count) fail("unexpected argument {}; see --help", quote(words[optind]));
    return line;
}

std::string usage() {
    std::string text =
        "Usage: weftd [FLAG]...\nManages an InfiniBand subnet. Flags win over the configuration file.\n\n";
    for (const auto& [flag, help, act] : all_handlers()) {
        if (help.empty()) continue;
        const std::string letter = flag.letter ? fmt::format("-{},", flag.letter) : "";
        text += fmt::format("  {:3} --{:29} {}\n", letter, fmt::format("{} {}", flag.name, flag.argument), help);
    }
    return text + "\nTo try it without a device: weftd --simulate fat-tree:leaves=36,spines=18\n";
}

}  // namespace weft::config
