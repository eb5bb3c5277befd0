weft_plugin(minhop USES weft_algo_tree)
