weft_library(graph . USES weft_network weft_base Boost::headers PRIVATE TBB::tbb)
