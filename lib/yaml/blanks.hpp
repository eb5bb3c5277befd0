// Characters that look like a space in an editor, and are none to YAML. Each function takes one line.
#pragma once

#include <string_view>

namespace weft::yaml {

/// Outside quotes and comments.
bool has_no_break_space(std::string_view line);
/// The same, where it indents, separates or trails, and so cannot be meant as a part of a name.
bool has_stray_no_break_space(std::string_view line);
bool is_indented_by_tab(std::string_view line);
/// One between two words, which makes them one key or value.
bool has_tab_between_words(std::string_view line);

}  // namespace weft::yaml
