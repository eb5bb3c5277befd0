// CLI11 as weftctl and weft-sim set it up. It is slow to compile, so each program includes this in one file only.
#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/text.hpp"
#include "tools/cli/usage_error.hpp"

namespace weft::cli {

/// Lists flags as "-g, --guid GUID", which help2man and the bash completion understand.
class GnuFormatter : public CLI::Formatter {
public:
    /// The description begins with the usage.
    std::string make_usage(const CLI::App*, std::string) const override { return {}; }
    std::string make_option_name(const CLI::Option* flag, bool) const override {
        return (flag->get_snames().empty() ? "--" : "-" + flag->get_snames().front() + ", --") +
               flag->get_lnames().front();
    }
    std::string make_option_opts(const CLI::Option* flag) const override {
        return flag->get_expected_min() == 0 ? "" : " " + flag->get_type_name();
    }
};

/// The flags of one command. Flags and operands may come in any order.
class Parser : public CLI::App {
public:
    using Words = std::vector<std::string>;

    Parser(std::string program, std::string usage) : CLI::App(std::move(usage), std::move(program)) {
        constexpr std::size_t kFlagColumn = 24;
        formatter(std::make_shared<GnuFormatter>());
        get_formatter()->column_width(kFlagColumn);
        set_help_flag();
        // CLI11's own positionals would take the brackets off a host list such as [1-4].
        allow_extras();
    }

    void add_switch(const std::string& names, bool& is_given, const std::string& help) {
        add_flag_callback(
            names, [&is_given] { is_given = true; }, help)
            ->disable_flag_override();
    }
    /// Calls `take` with each value, in the order given.
    void add_value(const std::string& names, const std::string& value_name,
                   const std::function<void(const std::string&)>& take, const std::string& help) {
        const CLI::callback_t take_all = [take](const Words& values) {
            for (const std::string& value : values) take(value);
            return true;
        };
        add_option(names, take_all, help)->type_name(value_name)->take_all();
    }

    /// Returns the words that are not this parser's flags. Throws a UsageError if a flag lacks its value.
    Words take_flags(const Words& words) try {
        parse(Words(words.rbegin(), words.rend()));
        return remaining();
    } catch (const CLI::ParseError& error) {
        throw UsageError(error.what());
    }

    /// Throws a UsageError if `rest`, from `take_flags`, holds a flag before any "--".
    Words operands_in(Words rest) const {
        const auto end_of_flags = std::ranges::find(rest, "--");
        const auto flag = std::find_if(rest.begin(), end_of_flags, is_flag);
        if (flag != end_of_flags)
            throw UsageError(fmt::format("unknown flag {}; see {} --help", quote(*flag), get_name()));
        if (end_of_flags != rest.end()) rest.erase(end_of_flags);
        return rest;
    }

private:
    static bool is_flag(const std::string& word) { return word.size() > 1 && word.front() == '-'; }
};

}  // namespace weft::cli
