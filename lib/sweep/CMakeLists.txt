weft_library(sweep . USES weft_plan weft_transport)
