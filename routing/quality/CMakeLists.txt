weft_library(quality . USES weft_network PRIVATE weft_proof TBB::tbb)
