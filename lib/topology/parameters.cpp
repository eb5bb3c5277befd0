#include "topology/parameters.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace weft {

Parameters::Parameters(std::string_view text) {
    for (const std::string_view item : split(trim(text), ",")) {
        const std::size_t equals = item.find('=');
        if (equals == std::string_view::npos) fail("expected key=value, not {}", quote(item));
        const std::string key = lower_case(trim(item.substr(0, equals)));
        if (!given_.emplace(key, trim(item.substr(equals + 1))).second) fail("{} is given twice", quote(key));
    }
}

std::optional<std::string> Parameters::text(const std::string& key) {
    if (std::ranges::find(known_, key) == known_.end()) known_.push_back(key);
    const auto found = given_.find(key);
    return found == given_.end() ? std::nullopt : std::optional(found->second);
}

unsigned Parameters::number(const std::string& key, unsigned fallback, unsigned least, unsigned most) {
    const std::string written = text(key).value_or(std::to_string(fallback));
    const auto value = parse_number(written, 10);
    if (!value || *value < least || *value > most)
        fail("{} must be a number from {} to {}, not {}", key, least, most, quote(written));
    return *value;
}

void Parameters::reject_unknown() const {
    for (const auto& [key, value] : given_) {
        if (std::ranges::find(known_, key) == known_.end())
            fail("unknown parameter {}; use {}", quote(key), join(known_, ", "));
    }
}

}  // namespace weft
