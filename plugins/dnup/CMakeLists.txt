weft_plugin(dnup USES weft_algo_tree)
