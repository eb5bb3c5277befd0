#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

/// A generator's `key=value,key=value`. Bad values throw an Error.
class Parameters {
public:
    explicit Parameters(std::string_view text);

    std::optional<std::string> text(const std::string& key);
    unsigned number(const std::string& key, unsigned fallback, unsigned least, unsigned most);
    unsigned seed() { return number("seed", 1, 0, ~0U); }
    /// Throws if a key was given that nothing has asked for.
    void reject_unknown() const;

private:
    std::map<std::string, std::string> given_;
    std::vector<std::string> known_;
};

}  // namespace weft
