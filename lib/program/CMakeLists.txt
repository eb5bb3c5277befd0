weft_library(program . USES weft_access weft_discover weft_multicast weft_transition)
