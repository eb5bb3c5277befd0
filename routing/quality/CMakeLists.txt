weft_library(quality . USES weft_abi PRIVATE weft_proof TBB::tbb)
