weft_plugin(torus-2QoS USES weft_algo_grid)
