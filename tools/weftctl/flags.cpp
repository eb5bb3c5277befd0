#include "tools/weftctl/flags.hpp"

#include <getopt.h>

#include <algorithm>

#include "base/text.hpp"

namespace weft::ctl {

ParsedArguments::ParsedArguments(Arguments arguments, std::span<const Flag> flags) {
    constexpr int kOperand = 1;
    constexpr int kFirstCode = 256;
    std::string letters = "-:";
    std::vector<option> names;
    for (const Flag& flag : flags) {
        const int code = flag.letter ? flag.letter : kFirstCode + static_cast<int>(names.size());
        names.push_back({flag.name, flag.takes_value ? required_argument : no_argument, nullptr, code});
        if (flag.letter) letters += fmt::format("{}{}", flag.letter, flag.takes_value ? ":" : "");
    }
    names.push_back({});
    arguments.insert(arguments.begin(), "weftctl");
    std::vector<char*> words(arguments.size() + 1);
    std::ranges::transform(arguments, words.begin(), [](std::string& word) { return word.data(); });

    optind = 0;
    for (;;) {
        const char* word = words[std::max(optind, 1)];
        const int code =
            getopt_long(static_cast<int>(arguments.size()), words.data(), letters.c_str(), names.data(), nullptr);
        if (code == -1) break;
        if (code == ':') throw UsageError(fmt::format("{} needs a value", quote(word)));
        if (code == '?') throw UsageError(fmt::format("unknown flag {}; see weftctl --help", quote(word)));
        if (code == kOperand)
            operands_.emplace_back(optarg);
        else
            values_[std::ranges::find(names, code, &option::val)->name].emplace_back(optarg ? optarg : "");
    }
    operands_.insert(operands_.end(), arguments.begin() + optind, arguments.end());
}

std::optional<std::string> ParsedArguments::value(const std::string& name) const {
    return has(name) ? std::optional(values_.at(name).back()) : std::nullopt;
}

const Arguments& ParsedArguments::operands(std::size_t least, std::size_t most, std::string_view usage) const {
    if (operands_.size() < least || operands_.size() > most) throw UsageError(fmt::format("usage: weftctl {}", usage));
    return operands_;
}

}  // namespace weft::ctl
