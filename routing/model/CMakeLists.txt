weft_library(network . USES weft_abi)
