weft_library(plan . USES weft_config weft_policy weft_router weft_transport)
