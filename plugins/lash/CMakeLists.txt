weft_plugin(lash)
