weft_library(transition . USES weft_proof PRIVATE weft_base weft_repair TBB::tbb)
