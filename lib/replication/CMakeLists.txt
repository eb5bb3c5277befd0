weft_library(replication . USES weft_access PRIVATE Boost::headers PkgConfig::sodium PkgConfig::zstd)
