weft_library(http . USES weft_control PRIVATE weft_config weft_web Boost::boost Threads::Threads)
