weft_library(state . USES weft_fabric)
