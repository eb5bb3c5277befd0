add_compile_options(${WEFT_HOT_CODE})
add_library(weft_abi INTERFACE)
target_include_directories(weft_abi INTERFACE include)
install(DIRECTORY include/weft TYPE INCLUDE)

weft_add_subfolders()
