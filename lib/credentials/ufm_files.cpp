#include "credentials/ufm_files.hpp"

#include "credentials/users.hpp"

namespace weft::credentials {

TlsContext load_ufm_files(const Settings& settings) {
    if (settings.ufm_certificate_file.empty() || settings.ufm_private_key_file.empty() ||
        settings.ufm_users_file.empty())
        fail("ufm_listen needs ufm_certificate_file, ufm_private_key_file and ufm_users_file");
    Users::read(settings.ufm_users_file);
    return load_tls_context(settings.ufm_certificate_file, settings.ufm_private_key_file);
}

}  // namespace weft::credentials
