weft_plugin(dragonfly USES weft_engine_nue)
