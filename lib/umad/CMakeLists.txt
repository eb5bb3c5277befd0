weft_library(umad . USES weft_transport Threads::Threads PRIVATE Boost::headers PkgConfig::ibumad)
