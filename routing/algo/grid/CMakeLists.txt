weft_library(algo_grid . USES weft_sdk PRIVATE TBB::tbb)
