weft_library(sa . USES weft_plan weft_state weft_transport)
