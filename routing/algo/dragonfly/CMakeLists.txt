weft_library(algo_dragonfly . USES weft_graph)
