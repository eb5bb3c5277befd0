weft_test(layered USES weft_lab weft_router weft_algo_layered weft_quality)
target_sources(layered_test PRIVATE ../routing/cabling.cpp ../routing/checker.cpp)
target_compile_definitions(layered_test PRIVATE WEFT_TEST_ENGINE_DIR="${WEFT_PLUGIN_BUILD_DIR}")
add_dependencies(layered_test weft_plugin_lash weft_plugin_dfsssp weft_plugin_nue)
