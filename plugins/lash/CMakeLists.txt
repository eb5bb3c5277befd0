weft_plugin(lash USES weft_algo_layered)
