weft_plugin(file USES weft_algo_tree)
