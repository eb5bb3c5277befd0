// The folder web/, as the build has embedded it.
#pragma once

#include <string_view>

namespace weft::web {

/// Refers to the other two as page.css and page.js.
std::string_view page_markup();
std::string_view page_style();
std::string_view page_script();

}  // namespace weft::web
