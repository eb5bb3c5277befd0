weft_plugin(nue USES weft_algo_layered)
