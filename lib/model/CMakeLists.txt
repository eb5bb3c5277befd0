weft_library(model . USES weft_mad weft_network weft_transport)
