weft_library(capture . USES weft_config weft_manager weft_topology)
