weft_library(discover . USES weft_access weft_multicast)
