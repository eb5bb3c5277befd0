weft_library(adaptive . USES weft_network PRIVATE weft_algo_tree weft_proof weft_repair TBB::tbb)
