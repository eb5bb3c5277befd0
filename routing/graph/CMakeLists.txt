weft_library(graph . USES weft_network Boost::headers)
