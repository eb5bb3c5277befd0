weft_library(transition . USES weft_proof)
