weft_library(opensm . USES weft_plan weft_state Boost::headers)
