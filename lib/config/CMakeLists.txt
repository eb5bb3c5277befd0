weft_library(config . USES weft_policy weft_router PRIVATE Boost::headers weft_sdk weft_topology weft_yaml)
