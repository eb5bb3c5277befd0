weft_plugin(ftree USES weft_algo_tree TBB::tbb)
