// The users of a listener, from a file like Apache's: NAME:HASH on each line, with a hash of crypt(3).
#pragma once

#include <map>
#include <optional>

#include "base/text.hpp"

namespace weft::credentials {

class Users {
public:
    /// Throws an Error with the line and cause. It never quotes the file, which may hold a password by mistake.
    explicit Users(const TextFile& file);
    static Users read(const std::string& path) { return Users(read_text_file(path, kMebibyte)); }

    /// The user's name, if an Authorization header has the Basic scheme with that name and its password. It takes as
    /// long as a hash.
    std::optional<std::string> admit(std::string_view authorization) const;

private:
    /// By name. Never empty.
    std::map<std::string, std::string> hashes_;
};

}  // namespace weft::credentials
