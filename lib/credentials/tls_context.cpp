#include "credentials/tls_context.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/text.hpp"

namespace weft::credentials {
namespace {

/// The first error in OpenSSL's queue is the cause of the others.
[[noreturn]] void fail_to_load(const std::string& path, const char* expected) {
    const unsigned long code = ERR_get_error();
    ERR_clear_error();
    if (ERR_GET_LIB(code) == ERR_LIB_SYS) fail("{}: {}", path, std::strerror(ERR_GET_REASON(code)));
    const char* reason = ERR_reason_error_string(code);
    fail("{}: expected {} ({})", path, expected, reason ? reason : "OpenSSL gives no cause");
}

}  // namespace

TlsContext load_tls_context(const std::string& certificate_file, const std::string& private_key_file) {
    ERR_clear_error();
    TlsContext context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
    if (!context) fail("OpenSSL cannot make a TLS context");
    // The system's policy may ask for more.
    if (SSL_CTX_get_min_proto_version(context.get()) < TLS1_2_VERSION)
        SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
    SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
    // OpenSSL would ask for a pass phrase on the terminal.
    SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return -1; });
    if (SSL_CTX_use_certificate_chain_file(context.get(), certificate_file.c_str()) != 1)
        fail_to_load(certificate_file, "a certificate as PEM");
    if (SSL_CTX_use_PrivateKey_file(context.get(), private_key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context.get()) != 1)
        fail_to_load(private_key_file, "the certificate's private key as PEM, without a pass phrase");
    return context;
}

}  // namespace weft::credentials
