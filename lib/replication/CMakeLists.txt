weft_library(replication . USES weft_access PRIVATE weft_compression Boost::headers PkgConfig::sodium)
