weft_library(dump . USES weft_plan weft_state)
