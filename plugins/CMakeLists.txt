add_custom_target(weft_plugins ALL)
