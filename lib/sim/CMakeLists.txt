weft_library(sim . USES weft_model weft_transport)
