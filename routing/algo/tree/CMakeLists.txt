weft_library(algo_tree . USES weft_sdk)
