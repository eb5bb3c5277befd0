#include "credentials/users.hpp"

#include <crypt.h>
#include <sodium.h>

#include <algorithm>
#include <array>
#include <memory>

namespace weft::credentials {
namespace {

struct HashMethod {
    std::string_view prefix;
    /// Of what follows the last `$`.
    std::size_t length;
};

/// SHA-512, SHA-256, yescrypt and bcrypt. libcrypt also takes DES and MD5, and would take a plain password for DES.
constexpr std::array<HashMethod, 6> kHashMethods{
    {{"$6$", 86}, {"$5$", 43}, {"$y$", 43}, {"$2a$", 53}, {"$2b$", 53}, {"$2y$", 53}}};

bool is_strong_hash(const std::string& hash) {
    const auto fits = [&](const HashMethod& method) {
        return hash.starts_with(method.prefix) && hash.size() - hash.rfind('$') - 1 == method.length;
    };
    return std::ranges::any_of(kHashMethods, fits) && crypt_checksalt(hash.c_str()) != CRYPT_SALT_INVALID;
}

bool has_hash(const std::string& password, const std::string& hash) {
    const auto work = std::make_unique<crypt_data>();
    const char* result = crypt_rn(password.c_str(), hash.c_str(), work.get(), sizeof(crypt_data));
    return result && std::strlen(result) == hash.size() && sodium_memcmp(result, hash.data(), hash.size()) == 0;
}

/// Empty if the text is not Base64.
std::string from_base64(std::string_view text) {
    std::vector<unsigned char> bytes(text.size() + 1);
    std::size_t size = 0;
    if (sodium_base642bin(bytes.data(), bytes.size(), text.data(), text.size(), nullptr, &size, nullptr,
                          sodium_base64_VARIANT_ORIGINAL) != 0)
        return "";
    bytes.resize(size);
    return {bytes.begin(), bytes.end()};
}

}  // namespace

Users::Users(const TextFile& file) {
    for (const Line& line : file.lines_without_comments()) {
        const std::size_t colon = line.text.find(':');
        if (colon == 0 || colon == std::string_view::npos) line.fail("expected NAME:HASH");
        const std::string hash(trim(line.text.substr(colon + 1)));
        if (!is_strong_hash(hash))
            line.fail("expected a whole SHA-2, bcrypt or yescrypt hash after the colon; openssl passwd -6 makes one");
        if (!hashes_.emplace(trim(line.text.substr(0, colon)), hash).second) line.fail("an earlier line has this user");
    }
    if (hashes_.empty()) fail("{}: there is no user in it", file.name);
}

std::optional<std::string> Users::admit(std::string_view authorization) const {
    const std::vector<std::string_view> words = split(authorization);
    if (words.size() != 2 || lower_case(words[0]) != "basic") return std::nullopt;
    const std::string login = from_base64(words[1]);
    const std::size_t colon = login.find(':');
    // libcrypt would stop at a NUL.
    if (colon == std::string::npos || login.find('\0') != std::string::npos) return std::nullopt;
    const auto user = hashes_.find(login.substr(0, colon));
    const bool is_known = user != hashes_.end();
    // An unknown name costs a hash too, so that the time does not tell which names exist.
    const bool matches = has_hash(login.substr(colon + 1), (is_known ? user : hashes_.begin())->second);
    return is_known && matches ? std::optional(user->first) : std::nullopt;
}

}  // namespace weft::credentials
