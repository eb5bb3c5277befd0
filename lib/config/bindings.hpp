// The kinds of value that a row of the option table can have, each bound to its place in Settings.
#pragma once

#include "config/option.hpp"

namespace weft::config::bindings {

Value number(unsigned Settings::*member, unsigned least, unsigned most);
/// For a number that is a limit or a time: more than `most` is taken as `most`, with a warning.
Value capped(Value value, unsigned most);
/// A capped number. Less than `least` is taken as the default, with a warning.
Value limit(unsigned Settings::*member, unsigned least, unsigned most);
/// A number that OpenSM writes in hexadecimal.
Value code(unsigned Settings::*member, unsigned most);
inline Value capped_code(unsigned Settings::*member, unsigned most) { return capped(code(member, most), most); }
Value boolean(bool Settings::*member);
Value hexadecimal(std::uint64_t Settings::*member, Kind kind = Kind::hexadecimal);
Value path(std::string Settings::*member);
/// Unset, this means no file, and not the default one.
Value optional_path(std::string Settings::*member);
Value fdr10_mode();
Value local_ports();
Value allowed_managers();
Value enforcement();
Value console_mode();
Value listen_address(std::string Settings::*member);
/// Takes no text: the reader of weft.yaml puts the value into the Assignment.
Value partition_list();

Value high_limit(QosSettings Settings::*group);
Value vl_arbitration(QosSettings Settings::*group, std::optional<std::vector<VlWeight>> QosSettings::*table);
Value sl2vl(QosSettings Settings::*group);

Value engine_list();
Value plugin_directories();
Value free_engine_options();
/// These reach the engines as an option named `key`.
Value engine_file(std::string_view key, Kind kind);
Value engine_number(std::string_view key, unsigned most, unsigned usual);
Value engine_switch(std::string_view key);

inline Value not_implemented(std::string_view idle_values, Kind kind = Kind::plain) {
    return {.kind = kind, .support = Support::not_implemented, .idle_values = idle_values};
}
inline Value ignored() { return {.support = Support::ignored}; }

}  // namespace weft::config::bindings
