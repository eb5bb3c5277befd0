weft_library(repair . USES weft_proof PRIVATE weft_base TBB::tbb)
