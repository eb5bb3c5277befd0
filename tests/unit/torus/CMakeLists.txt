weft_test(torus USES weft_lab weft_router weft_algo_grid weft_quality)
