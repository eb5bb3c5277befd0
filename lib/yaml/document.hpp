// All YAML is parsed here, so that every error shows its line, and names an invisible character that causes it.
#pragma once

#include <yaml-cpp/yaml.h>

#include <functional>

#include "base/text.hpp"

namespace weft::yaml {

/// For use within `Document::read`, which adds the file and the line of `place`.
[[noreturn]] void reject(const YAML::Node& place, const std::string& cause);

class Document {
public:
    /// Gives what a message may show of a line.
    using Censor = std::function<std::string(std::string_view)>;

    /// Throws an Error unless the file is one valid document. A no-break space is refused where it stands for a blank.
    explicit Document(const TextFile& file, Censor censor = {});

    /// Calls `reader` with the root. A YAML::Exception, or an Error that starts with a line of this file, leaves as an
    /// Error that also shows the line.
    template <typename Reader>
    auto read(Reader reader) const {
        try {
            return reader(root_);
        } catch (const YAML::Exception& error) {
            fail_at(error.mark.line + 1, printable(error.msg));
        } catch (const Error& error) {
            throw Error(error.what() + excerpt(line_named_by(error)));
        }
    }

    /// What follows a message about that line: " in 'TEXT'", and any invisible character that may be to blame.
    std::string excerpt(int line) const;

private:
    [[noreturn]] void fail_at(int line, std::string_view cause) const;
    [[noreturn]] void fail_to_parse(const YAML::Exception& error) const;
    void check_lines() const;
    /// 0 if there is none.
    int line_named_by(const Error& error) const;
    /// With its indentation.
    std::string_view text_of(int line) const;

    TextFile file_;
    Censor censor_;
    YAML::Node root_;
};

}  // namespace weft::yaml
