weft_plugin(dragonfly)
