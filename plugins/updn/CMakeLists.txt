weft_plugin(updn USES weft_algo_tree)
