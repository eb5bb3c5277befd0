# It goes into other people's programs, which have no sanitizer's runtime. It also defines the very functions that
# fortified and large-file headers would rename.
add_library(weft_preload MODULE devices.cpp wrappers.cpp)
weft_headers(weft_preload PRIVATE ..)
target_compile_options(weft_preload PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE -U_FILE_OFFSET_BITS -U_TIME_BITS)
target_link_options(weft_preload PRIVATE -fno-sanitize=all)
target_link_libraries(weft_preload PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(weft_preload PROPERTIES
    OUTPUT_NAME weft-sim LIBRARY_OUTPUT_DIRECTORY ${WEFT_PLUGIN_BUILD_DIR}/sim)
install(TARGETS weft_preload LIBRARY DESTINATION ${WEFT_PLUGIN_INSTALL_DIR}/sim)
