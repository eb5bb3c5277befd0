weft_library(multicast . USES weft_access)
