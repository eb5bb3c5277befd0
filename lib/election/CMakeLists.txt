weft_library(election . USES weft_replication)
