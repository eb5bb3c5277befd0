weft_plugin(dfsssp)
