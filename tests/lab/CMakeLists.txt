weft_library(lab . USES weft_manager weft_sim weft_topology)
target_compile_definitions(weft_lab PRIVATE WEFT_PLUGIN_DIR="${WEFT_PLUGIN_BUILD_DIR}")
add_dependencies(weft_lab weft_plugins)
