weft_library(config . USES weft_policy weft_router PRIVATE PkgConfig::yaml)
