add_custom_target(weft_plugins ALL)

weft_add_subfolders()
