weft_test(torus USES weft_lab weft_router weft_graph weft_quality)
