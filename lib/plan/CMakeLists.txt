weft_library(plan . USES weft_policy weft_abi)
