weft_plugin(updn)
