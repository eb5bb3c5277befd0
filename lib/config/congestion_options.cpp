#include "config/congestion_options.hpp"

#include <boost/algorithm/hex.hpp>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "config/bindings.hpp"
#include "config/values.hpp"
#include "policy/congestion.hpp"

namespace weft::config {
namespace {

using policy::Congestion;
constexpr unsigned kMultiplierBits = 14;

/// `parse(text, field)` and `print(field)` work on one member.
template <typename Field, typename Parse, typename Print>
Value congestion_value(Field Congestion::*member, Parse parse, Print print, Kind kind = Kind::plain) {
    const auto of = [](const Settings& settings) { return settings.congestion ? *settings.congestion : Congestion{}; };
    return {kind,
            [=](Settings& settings, std::string_view text) {
                Congestion changed = of(settings);
                text.empty() ? void(changed.*member = {}) : parse(text, changed.*member);
                settings.congestion = std::make_shared<const Congestion>(std::move(changed));
            },
            [=](const Settings& settings) -> std::string { return print(of(settings).*member); }};
}

Value cc_number(unsigned Congestion::*member, unsigned most, bool is_mask = false) {
    return congestion_value(
        member, [=](std::string_view text, unsigned& field) { field = parse_in_range(text, 0, most); },
        [=](unsigned field) { return is_mask ? fmt::format("{:#x}", field) : std::to_string(field); });
}

Value port_mask(Congestion::PortMask Congestion::*member) {
    const auto parse = [](std::string_view text, Congestion::PortMask& mask) {
        const std::string digits = lower_case(text).substr(lower_case(text).starts_with("0x") ? 2 : 0);
        if (digits.empty() || digits.size() > 2 * mask.size() ||
            digits.find_first_not_of("0123456789abcdef") != std::string::npos)
            fail("expected up to 64 hexadecimal digits, not {}", quote(text));
        boost::algorithm::unhex(std::string(2 * mask.size() - digits.size(), '0') + digits, mask.begin());
    };
    return congestion_value(member, parse,
                            [](const auto& mask) { return fmt::format("0x{:02x}", fmt::join(mask, "")); });
}

std::uint16_t parse_delay(std::string_view text) {
    const auto parts = split(text, ":");
    if (parts.size() != 2) fail("expected SHIFT:MULTIPLIER, not {}", quote(text));
    return parse_in_range(trim(parts[0]), 0, 3) << kMultiplierBits |
           parse_in_range(trim(parts[1]), 0, (1U << kMultiplierBits) - 1);
}

std::string delay_text(unsigned delay) {
    return fmt::format("{}:{}", delay >> kMultiplierBits, delay % (1U << kMultiplierBits));
}

Value delay_table() {
    const auto parse = [](std::string_view text, std::vector<std::uint16_t>& table) {
        table.clear();
        for (const std::string_view entry : split(text, ",")) table.push_back(parse_delay(entry));
        if (table.size() > Congestion::kLongestTable) fail("the table may have {} entries", Congestion::kLongestTable);
    };
    return congestion_value(&Congestion::table, parse, [](const std::vector<std::uint16_t>& table) {
        std::vector<std::string> entries;
        std::ranges::transform(table, std::back_inserter(entries), delay_text);
        return join(entries, ",");
    });
}

Value by_sl(Congestion::BySl Congestion::*member, unsigned most) {
    const auto parse = [=](std::string_view text, Congestion::BySl& values) {
        for (const std::string_view entry : split(text, ",")) {
            const auto words = split(entry);
            if (words.size() != 2) fail("expected an SL and a value, not {}", quote(entry));
            values.at(parse_in_range(words[0], 0, 15)) = parse_in_range(words[1], 0, most);
        }
    };
    const auto print = [](const Congestion::BySl& values) {
        std::vector<std::string> entries;
        for (unsigned sl = 0; sl < values.size(); ++sl)
            if (sl == 0 || values.at(sl) != 0) entries.push_back(fmt::format("{} {}", sl, values.at(sl)));
        return join(entries, ",");
    };
    return congestion_value(member, parse, print, Kind::repeated);
}

}  // namespace

std::vector<Option> congestion_options() {
    using C = Congestion;
    const std::string sw = "cc_sw_cong_setting_";
    const std::string ca = "cc_ca_cong_setting_";
    const Value return_delay = congestion_value(
        &C::starvation_return_delay, [](std::string_view text, unsigned& delay) { delay = parse_delay(text); },
        delay_text);
    // clang-format off
    return {
        {"congestion_control", bindings::boolean(&Settings::congestion_control), "program the cc_ settings", {0, "congestion_control"}},
        {"cc_key", bindings::hexadecimal(&Settings::cc_key, Kind::secret), "the CC_Key that devices expect", {0, "cc_key", "KEY"}},
        {"cc_max_outstanding_mads", bindings::limit(&Settings::cc_max_outstanding_mads, 0, 1 << 20), "devices to program at once; at most 64"},
        {sw + "control_map", cc_number(&C::switch_control_map, 0xffffffff, true), "which of the switch settings are valid"},
        {sw + "victim_mask", port_mask(&C::victim_mask), "ports that mark packets as victims too"},
        {sw + "credit_mask", port_mask(&C::credit_mask), "ports with credit starvation"},
        {sw + "threshold", cc_number(&C::threshold, 15, true), "how readily packets are marked"},
        {sw + "packet_size", cc_number(&C::packet_size, 255), "the smallest packet to mark, in credits"},
        {sw + "credit_starvation_threshold", cc_number(&C::starvation_threshold, 15, true), "how readily credits are held back"},
        {sw + "credit_starvation_return_delay", return_delay, "for how long, as SHIFT:MULTIPLIER"},
        {sw + "marking_rate", cc_number(&C::marking_rate, 0xffff), "the mean number of packets between marks"},
        {ca + "port_control", cc_number(&C::port_control, 0xffff, true), "0 throttles QPs, 1 whole SLs"},
        {ca + "control_map", cc_number(&C::adapter_control_map, 0xffff, true), "the SLs that are set up"},
        {ca + "ccti_timer", by_sl(&C::ccti_timer, 0xffff), "an SL, and the time between steps down the table"},
        {ca + "ccti_increase", by_sl(&C::ccti_increase, 255), "an SL, and the steps up for each notice"},
        {ca + "trigger_threshold", by_sl(&C::trigger_threshold, 255), "an SL, and the index at which an event is logged"},
        {ca + "ccti_min", by_sl(&C::ccti_min, 255), "an SL, and its lowest index"},
        {"cc_cct", delay_table(), "the adapters' table of delays"},
    };
    // clang-format on
}

}  // namespace weft::config
