weft_test(missing USES weft_lab weft_control weft_topology weft_web)
