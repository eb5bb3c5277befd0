weft_library(multicast . USES weft_sweep)
