#include "config/bindings.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "config/listen_address.hpp"
#include "config/values.hpp"

namespace weft::config::bindings {
namespace {

bool boolean_in(std::string_view text) {
    const auto value = parse_boolean(text);
    if (!value) fail("expected TRUE or FALSE, not {}", quote(text));
    return *value;
}

void set_engine_option(Settings& settings, std::string_view key, std::string_view value) {
    std::erase_if(settings.routing.options, [&](const routing::Option& option) { return option.key == key; });
    if (!value.empty()) settings.routing.options.push_back({std::string(key), std::string(value)});
}

auto show_engine_option(std::string_view key) {
    return [key](const Settings& settings) {
        const auto found = std::ranges::find(settings.routing.options, key, &routing::Option::key);
        return found == settings.routing.options.end() ? std::string() : found->value;
    };
}

}  // namespace

Value number(unsigned Settings::*member, unsigned least, unsigned most) {
    return {Kind::plain,
            [=](Settings& settings, std::string_view text) { settings.*member = parse_in_range(text, least, most); },
            [=](const Settings& settings) { return std::to_string(settings.*member); }};
}

Value capped(Value value, unsigned most) {
    value.stand_in = [=](std::string_view text) -> std::optional<StandIn> {
        if (parse_number(text).value_or(0) <= most) return std::nullopt;
        return StandIn{std::to_string(most), fmt::format("{} is more than there is; using {}", text, most)};
    };
    return value;
}

Value limit(unsigned Settings::*member, unsigned least, unsigned most) {
    Value value = capped(number(member, least, most), most);
    value.stand_in = [=, above = value.stand_in](std::string_view text) -> std::optional<StandIn> {
        if (parse_number(text).value_or(least) >= least) return above(text);
        const unsigned usual = Settings{}.*member;
        return StandIn{std::to_string(usual), fmt::format("{} is less than {}; using {}", text, least, usual)};
    };
    return value;
}

Value code(unsigned Settings::*member, unsigned most) {
    Value value = number(member, 0, most);
    value.show = [=](const Settings& settings) { return fmt::format("{:#04x}", settings.*member); };
    return value;
}

Value boolean(bool Settings::*member) {
    return {Kind::boolean, [=](Settings& settings, std::string_view text) { settings.*member = boolean_in(text); },
            [=](const Settings& settings) { return settings.*member ? "TRUE" : "FALSE"; }};
}

Value hexadecimal(std::uint64_t Settings::*member, Kind kind) {
    return {kind,
            [=](Settings& settings, std::string_view text) {
                const auto value = parse_guid(text);
                if (!value)
                    fail("expected 0x and up to 16 hexadecimal digits{}",
                         kind == Kind::secret ? "" : ", not " + quote(text));
                settings.*member = *value;
            },
            [=](const Settings& settings) { return guid_text(settings.*member); }};
}

Value path(std::string Settings::*member) {
    return {Kind::plain,
            [=](Settings& settings, std::string_view text) {
                settings.*member = text.empty() ? Settings{}.*member : std::string(text);
            },
            [=](const Settings& settings) { return settings.*member; }};
}

Value optional_path(std::string Settings::*member) {
    return {Kind::plain, [=](Settings& settings, std::string_view text) { settings.*member = text; },
            [=](const Settings& settings) { return settings.*member; }};
}

Value enforcement() {
    static constexpr std::array<std::string_view, 4> kModes{"both", "in", "out", "off"};
    return {Kind::plain,
            [](Settings& settings, std::string_view text) {
                const auto* mode = std::ranges::find(kModes, text.empty() ? "both" : lower_case(text));
                if (mode == kModes.end()) fail("expected both, in, out or off, not {}", quote(text));
                settings.part_enforce = static_cast<Enforcement>(mode - kModes.begin());
            },
            [](const Settings& settings) {
                return std::string(kModes.at(static_cast<std::size_t>(settings.part_enforce)));
            }};
}

Value listen_address(std::string Settings::*member) {
    return {Kind::plain,
            [=](Settings& settings, std::string_view text) {
                if (!text.empty()) parse_listen_address(text);
                settings.*member = text;
            },
            [=](const Settings& settings) { return settings.*member; }};
}

Value console_mode() {
    static constexpr std::array<std::string_view, 3> kModes{"off", "local", "loopback"};
    Value value{
        Kind::plain,
        [](Settings& settings, std::string_view text) {
            const auto* mode = std::ranges::find(kModes, text.empty() ? "off" : lower_case(text));
            if (mode == kModes.end()) fail("expected off, local or loopback, not {}", quote(text));
            settings.console = static_cast<ConsoleMode>(mode - kModes.begin());
        },
        [](const Settings& settings) { return std::string(kModes.at(static_cast<std::size_t>(settings.console))); }};
    value.stand_in = [](std::string_view text) -> std::optional<StandIn> {
        if (lower_case(text) != "socket") return std::nullopt;
        return StandIn{"loopback", "the console has no password, so it listens on loopback only"};
    };
    return value;
}

Value partition_list() {
    return {Kind::plain, [](Settings&, std::string_view text) {
                if (!text.empty()) fail("only weft.yaml can hold these; name a file with partition_config_file");
            }};
}

Value fdr10_mode() {
    Value value = number(&Settings::fdr10, 0, 2);
    value.stand_in = [](std::string_view text) -> std::optional<StandIn> {
        const std::uint64_t mode = parse_number(text).value_or(0);
        if (mode <= 2) return std::nullopt;
        // NVIDIA's manager writes 255 where the site has made no choice.
        return StandIn{"1", mode == 255 ? "" : fmt::format("there is no mode {}; using 1", text)};
    };
    return value;
}

Value local_ports() {
    return {Kind::hexadecimal,
            [](Settings& settings, std::string_view text) {
                std::vector<std::uint64_t> guids;
                for (const std::string& word : parse_words(text)) {
                    const auto guid = parse_guid(word);
                    if (!guid) fail("expected 0x and up to 16 hexadecimal digits, not {}", quote(word));
                    if (std::ranges::count(guids, *guid) > 0) fail("{} is in the list twice", quote(word));
                    guids.push_back(*guid);
                }
                if (guids.empty()) fail("expected 0x and up to 16 hexadecimal digits, not {}", quote(text));
                if (guids.size() > 1 && std::ranges::count(guids, 0) > 0) fail("0 cannot be part of a list of ports");
                settings.guid = guids.front();
                settings.spare_guids.assign(guids.begin() + 1, guids.end());
            },
            [](const Settings& settings) {
                std::string text = guid_text(settings.guid);
                for (const std::uint64_t spare : settings.spare_guids) text += "," + guid_text(spare);
                return text;
            }};
}

Value allowed_managers() {
    return {Kind::plain,
            [](Settings& settings, std::string_view text) {
                settings.allowed_sm_guids.reset();
                if (!text.empty()) settings.allowed_sm_guids = parse_port_guids(text);
            },
            [](const Settings& settings) {
                if (!settings.allowed_sm_guids) return std::string();
                if (settings.allowed_sm_guids->empty()) return std::string("0");
                return fmt::format("{:#018x}", fmt::join(*settings.allowed_sm_guids, ","));
            }};
}

Value high_limit(QosSettings Settings::*group) {
    return {Kind::plain,
            [=](Settings& settings, std::string_view text) {
                auto& limit = (settings.*group).high_limit;
                limit.reset();
                if (!text.empty() && text != "-1") limit = parse_in_range(text, 0, 255);
            },
            [=](const Settings& settings) {
                const auto& limit = (settings.*group).high_limit;
                return std::to_string(limit ? int{*limit} : -1);
            }};
}

Value vl_arbitration(QosSettings Settings::*group, std::optional<std::vector<VlWeight>> QosSettings::*table) {
    return {Kind::plain,
            [=](Settings& settings, std::string_view text) {
                (settings.*group.*table).reset();
                if (!text.empty()) settings.*group.*table = parse_vl_arbitration(text);
            },
            [=](const Settings& settings) {
                std::vector<std::string> entries;
                for (const VlWeight entry : (settings.*group.*table).value_or(std::vector<VlWeight>{}))
                    entries.push_back(fmt::format("{}:{}", entry.vl, entry.weight));
                return join(entries, ",");
            }};
}

Value sl2vl(QosSettings Settings::*group) {
    return {Kind::plain,
            [=](Settings& settings, std::string_view text) {
                (settings.*group).sl2vl.reset();
                if (!text.empty()) (settings.*group).sl2vl = parse_sl2vl(text);
            },
            [=](const Settings& settings) {
                const auto& map = (settings.*group).sl2vl;
                return map ? fmt::format("{}", fmt::join(*map, ",")) : std::string();
            }};
}

Value engine_list() {
    return {Kind::plain,
            [](Settings& settings, std::string_view text) { settings.routing.engines = parse_words(text); },
            [](const Settings& settings) { return join(settings.routing.engines, ","); }};
}

Value plugin_directories() {
    return {Kind::plain,
            [](Settings& settings, std::string_view text) {
                settings.plugin_directory.clear();
                for (const std::string_view folder : split(text, ","))
                    settings.plugin_directory.emplace_back(trim(folder));
            },
            [](const Settings& settings) { return join(settings.plugin_directory, ","); }};
}

Value free_engine_options() {
    return {Kind::plain,
            [](Settings& settings, std::string_view text) {
                settings.engine_options = parse_engine_options(text);
                for (const routing::Option& given : settings.engine_options)
                    if (const Option* own = find_option(given.key); own && own->value.support == Support::works)
                        fail("{} is a key of its own; set it there", own->key);
            },
            [](const Settings& settings) {
                std::vector<std::string> pairs;
                pairs.reserve(settings.engine_options.size());
                for (const routing::Option& option : settings.engine_options)
                    pairs.push_back(option.key + "=" + option.value);
                return join(pairs, ",");
            }};
}

Value engine_file(std::string_view key, Kind kind) {
    return {kind, [=](Settings& settings, std::string_view text) { set_engine_option(settings, key, text); },
            show_engine_option(key)};
}

/// The usual value is left out, so that writing it down does not count as a change of options.
Value engine_number(std::string_view key, unsigned most, unsigned usual) {
    return {Kind::plain,
            [=](Settings& settings, std::string_view text) {
                const unsigned number = text.empty() ? usual : parse_in_range(text, 0, most);
                set_engine_option(settings, key, number == usual ? "" : std::to_string(number));
            },
            [=](const Settings& settings) {
                const std::string text = show_engine_option(key)(settings);
                return text.empty() ? std::to_string(usual) : text;
            }};
}

Value engine_switch(std::string_view key) {
    return {Kind::boolean,
            [=](Settings& settings, std::string_view text) {
                set_engine_option(settings, key, boolean_in(text) ? "TRUE" : "");
            },
            [=](const Settings& settings) { return show_engine_option(key)(settings).empty() ? "FALSE" : "TRUE"; }};
}

}  // namespace weft::config::bindings
