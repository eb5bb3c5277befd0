weft_library(history . USES weft_manager PRIVATE SQLiteCpp PkgConfig::zstd)
