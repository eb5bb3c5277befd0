weft_plugin(file)
