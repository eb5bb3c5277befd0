weft_library(realtime . USES weft_base Boost::headers Threads::Threads)
