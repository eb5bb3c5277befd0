weft_plugin(sssp USES weft_algo_tree)
