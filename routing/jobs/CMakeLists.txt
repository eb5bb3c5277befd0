weft_library(job_routing . USES weft_algo_tree weft_repair PRIVATE weft_base weft_transition)
