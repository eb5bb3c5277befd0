weft_library(perf . USES weft_plan weft_transport)
