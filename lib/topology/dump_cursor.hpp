// The pieces of a dump's line.
#pragma once

#include "base/text.hpp"
#include "mad/attribute.hpp"

namespace weft::dump {

/// Throws unless `text` is a number up to `most`. Base 0 is C's, as in ibsim; what is no number there may be
/// hexadecimal.
std::uint64_t number(std::string_view text, std::string_view what, int base, std::uint64_t most = ~std::uint64_t{0});

/// Reads a line from left to right. Blanks never matter, since terminals swallow tabs.
class Cursor {
public:
    explicit Cursor(std::string_view text) : rest_(trim(text)) {}

    std::string_view rest() const { return rest_; }
    /// In any letter case.
    bool skip(std::string_view word);
    /// Moves to the next quote, unless a comment starts first.
    void skip_to_quote();
    std::string_view digits();
    std::string_view letters();
    std::string_view word();
    std::string_view enclosed(char open, char close, std::string_view what);
    /// 0 if none stands here.
    Guid optional_guid();
    /// `[3]`
    std::optional<std::uint8_t> optional_port();

private:
    std::string_view take(std::size_t count);

    std::string_view rest_;
};

}  // namespace weft::dump
