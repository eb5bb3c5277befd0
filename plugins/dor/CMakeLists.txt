weft_plugin(dor USES weft_algo_grid)
