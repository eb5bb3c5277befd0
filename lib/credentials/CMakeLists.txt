weft_library(credentials . USES weft_config PRIVATE OpenSSL::SSL PkgConfig::crypt PkgConfig::sodium)
