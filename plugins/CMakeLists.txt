add_custom_target(weft_plugins ALL)

weft_plugin(ftree)
weft_plugin(updn)
