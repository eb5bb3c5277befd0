// One table describes every setting. The flags, both file formats, `--help` and reloading all follow from it.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "config/settings.hpp"

namespace weft::config {

/// What the readers must know about a value beyond how to store it.
enum class Kind {
    plain,
    boolean,
    /// Hexadecimal on the command line even without `0x`.
    hexadecimal,
    /// The same, and never shown in a message.
    secret,
    /// The path of a list of GUIDs for the engines.
    guid_file,
    /// The path of a file that the engines parse themselves.
    text_file,
    /// A list whose items each get a line of their own in opensm.conf.
    repeated,
};

enum class Support {
    works,
    /// Accepted, with a warning where it asks for something.
    not_implemented,
    /// Accepted in silence: Weft has no use for it.
    ignored,
};

/// What Weft uses for a value that it cannot follow, and that does no harm.
struct StandIn {
    std::string text;
    /// The warning, if one is due.
    std::string remark;
};

/// In weft.yaml, the lines of an opensm.conf whose keys Weft does not know.
constexpr const char* kForeignKeys = "foreign_keys";

struct Value {
    Kind kind = Kind::plain;
    /// Empty text unsets. Throws an Error with the cause.
    std::function<void(Settings&, std::string_view)> set;
    /// Text that `set` takes back.
    std::function<std::string(const Settings&)> show;
    Support support = Support::works;
    /// Where Weft does not act on a key: the values that ask for nothing, between `|`, with the default first.
    std::string_view idle_values;
    /// Gives nothing for text that `set` is to judge.
    std::function<std::optional<StandIn>(std::string_view)> stand_in;
};

struct Flag {
    char letter = 0;
    const char* name = nullptr;
    /// For `--help`. Empty if the flag takes no argument, and then it means `implies`.
    std::string_view argument;
    std::string_view implies = "TRUE";
};

enum class Applies { on_reload, at_restart };

struct Option {
    std::string key;
    Value value;
    /// What it does or, where it is not implemented, what Weft does instead.
    std::string_view help;
    Flag flag;
    Applies applies = Applies::on_reload;
    /// How its effect differs from OpenSM's, if it does.
    std::string_view difference;
    /// OpenSM has no such key.
    bool is_own = false;
    /// Our default would harm OpenSM, or only NVIDIA's manager knows the key. So `-c` writes this key only if the site
    /// has set it.
    bool hides_default = false;
    /// It marks a file for NVIDIA's manager.
    bool is_nvidias = false;
};

std::span<const Option> option_table();
/// Null if there is none. Letter case does not matter, and other managers' names for a key are understood.
const Option* find_option(std::string_view key);
/// A Markdown table of all keys and what Weft does with them.
std::string compatibility_table();
/// The key that was probably meant, or null.
const Option* similar_option(std::string_view key);

}  // namespace weft::config
