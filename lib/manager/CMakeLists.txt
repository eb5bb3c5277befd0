weft_library(manager . USES weft_election weft_opensm weft_perf weft_program weft_sa)
