weft_library(compression . USES weft_mad PRIVATE PkgConfig::zstd)
