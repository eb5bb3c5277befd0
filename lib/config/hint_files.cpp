#include "config/hint_files.hpp"

#include <algorithm>
#include <set>

#include "config/readers.hpp"
#include "config/sound_lines.hpp"
#include "routing/sdk/hint_lines.hpp"

namespace weft::config {
namespace {

constexpr std::size_t kGuidListLimit = 16 * kMebibyte;

bool looks_like_group_name(std::string_view line) {
    return std::isalpha(static_cast<unsigned char>(line.front())) && split(line).size() == 1;
}

std::string flaw_in_hint(std::string_view key, std::string_view line) {
    if (std::string flaw = flaw_in_guid_list(line); !flaw.empty()) {
        if (key != "root_guid_file" || !looks_like_group_name(line)) return flaw;
        return fmt::format("{} is not a GUID, and port groups are not resolved", quote(line));
    }
    const routing::HintFormat* format = routing::find_hint_format(key);
    return !format || format->numbers_in(line) ? "" : fmt::format("expected a switch's GUID and {}", format->expected);
}

bool loses_a_guid(const routing::Option& before, const routing::Option& after) {
    return !std::ranges::includes(std::multiset(after.guids.begin(), after.guids.end()),
                                  std::multiset(before.guids.begin(), before.guids.end()));
}

/// Throws an Error if it must not take the place of `in_force`.
void read_guid_lines(routing::Option& option, const Assignment& origin, const routing::Option* in_force,
                     Warnings& warnings) {
    SoundLines sound = sound_lines(read_text_file(option.value, kGuidListLimit), warnings, [&](std::string_view line) {
        return flaw_in_hint(option.key, trim(line.substr(0, line.find('#'))));
    });
    option.guids = read_guid_list(sound.file);
    option.file_text = std::move(sound.file.text);
    if (in_force && sound.had_flaws && loses_a_guid(*in_force, option)) fail("{} has flawed lines", option.value);
    if (!option.guids.empty()) return;
    if (in_force && !in_force->guids.empty()) fail("{} lists no GUID", option.value);
    const bool is_for_roots = option.key == "root_guid_file";
    warnings.push_back(
        origin.message(option.value + " lists no GUID" + (is_for_roots ? "; Weft finds the roots itself" : "")));
}

/// Only the engine knows the format. Throws an Error if it objects.
void read_tables(routing::Option& option, const routing::RouterSettings& routing) {
    option.file_text = read_text_file(option.value, kEngineFileLimit).text;
    if (std::ranges::count(routing.engines, "file", lower_case) == 0) return;
    const routing::Router checks_on_loading({{"file", "no_fallback"}, routing.directories, {option}});
}

const routing::Option* option_in_force(const Settings* running, const std::string& key) {
    if (!running) return nullptr;
    const auto found = std::ranges::find(running->routing.options, key, &routing::Option::key);
    return found == running->routing.options.end() ? nullptr : &*found;
}

}  // namespace

std::optional<routing::Option> load_hint_file(routing::Option option, const Assignment& origin,
                                              const routing::RouterSettings& routing, const Settings* running,
                                              Warnings& warnings) {
    const routing::Option* in_force = option_in_force(running, option.key);
    try {
        if (origin.option->value.kind == Kind::guid_file)
            read_guid_lines(option, origin, in_force, warnings);
        else
            read_tables(option, routing);
        return option;
    } catch (const Error& error) {
        const std::string_view outcome =
            in_force ? "what was read before stays in force; to drop it, unset the key" : "routing without it";
        warnings.push_back(origin.message(fmt::format("{}; {}", error.what(), outcome)));
        return in_force ? std::optional(*in_force) : std::nullopt;
    }
}

}  // namespace weft::config
