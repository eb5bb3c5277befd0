weft_library(access . USES weft_plan weft_state weft_transport)
