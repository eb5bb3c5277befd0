weft_library(quality . USES weft_network PRIVATE weft_bound weft_proof TBB::tbb)
