weft_plugin(ftree USES TBB::tbb)
