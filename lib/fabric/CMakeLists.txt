weft_library(fabric . USES weft_mad)
