weft_library(sim . USES weft_fabric weft_transport)
