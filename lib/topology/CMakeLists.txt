weft_library(topology . USES weft_fabric PRIVATE Boost::boost PkgConfig::yaml)
