weft_plugin(ftree)
