#pragma once

#include "config/settings.hpp"
#include "credentials/tls_context.hpp"

namespace weft::credentials {

/// Checks the three files that `ufm_listen` needs. Throws an Error if one is unset or of no use.
TlsContext load_ufm_files(const Settings& settings);

}  // namespace weft::credentials
