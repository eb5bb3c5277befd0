weft_plugin(dnup)
