weft_plugin(dor)
