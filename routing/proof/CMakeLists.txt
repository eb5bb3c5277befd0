weft_library(proof . USES weft_graph PRIVATE TBB::tbb)
