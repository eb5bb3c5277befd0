weft_library(proof . USES weft_graph PRIVATE weft_base TBB::tbb)
