weft_plugin(minhop)
