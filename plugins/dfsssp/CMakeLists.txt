weft_plugin(dfsssp USES weft_algo_layered)
