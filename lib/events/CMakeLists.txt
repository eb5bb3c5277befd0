weft_library(events . USES weft_base)
