weft_library(config . USES weft_base weft_router PRIVATE PkgConfig::yaml)
