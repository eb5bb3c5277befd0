weft_library(plan . USES weft_fabric weft_abi)
