add_compile_options(${WEFT_HOT_CODE})
add_custom_target(weft_plugins ALL)

weft_add_subfolders()
