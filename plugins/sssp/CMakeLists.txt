weft_plugin(sssp)
