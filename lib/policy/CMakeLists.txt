weft_library(policy . USES weft_model)
