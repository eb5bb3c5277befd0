weft_library(sa . USES weft_plan weft_transport)
