weft_library(bound . USES weft_graph)
