weft_library(repair . USES weft_proof PRIVATE weft_algo_tree weft_base TBB::tbb)
