weft_plugin(nue)
