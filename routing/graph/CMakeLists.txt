weft_library(graph . USES weft_abi weft_base Boost::headers PRIVATE TBB::tbb)
