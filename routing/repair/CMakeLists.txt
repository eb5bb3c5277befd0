weft_library(repair . USES weft_proof)
