#pragma once

#include <string>

namespace weft::fuzz {

/// The bytes that a client sends inside TLS, through the reader, the login and the routes to a master. Throws an Error
/// unless the answer is 200.
void take_ufm_request(const std::string& input);

}  // namespace weft::fuzz
