weft_library(sweep . USES weft_plan weft_state weft_transition weft_transport)
