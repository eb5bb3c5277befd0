weft_library(manager . USES weft_dump weft_election weft_multicast weft_perf weft_sa weft_state weft_router)
