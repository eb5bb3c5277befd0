weft_library(transport . USES weft_mad)
