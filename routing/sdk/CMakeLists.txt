weft_library(sdk . USES weft_base weft_graph PRIVATE TBB::tbb)
