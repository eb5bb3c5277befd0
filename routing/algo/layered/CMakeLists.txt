weft_library(algo_layered . USES weft_sdk)
