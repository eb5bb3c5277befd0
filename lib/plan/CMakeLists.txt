weft_library(plan . USES weft_adaptive weft_config weft_events weft_policy weft_router weft_state PRIVATE weft_job_routing weft_transition)
