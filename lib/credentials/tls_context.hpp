#pragma once

#include <memory>
#include <string>

// NOLINTNEXTLINE(readability-identifier-naming)
struct ssl_ctx_st;

namespace weft::credentials {

/// OpenSSL's SSL_CTX.
using TlsContext = std::shared_ptr<ssl_ctx_st>;

/// For a server of TLS 1.2 and later, from PEM files. Throws an Error with the file and cause.
TlsContext load_tls_context(const std::string& certificate_file, const std::string& private_key_file);

}  // namespace weft::credentials
