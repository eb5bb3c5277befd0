weft_library(yaml . USES weft_base PkgConfig::yaml)
