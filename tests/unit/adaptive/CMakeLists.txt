weft_test(adaptive USES weft_adaptive weft_quality weft_router weft_transition)
target_sources(adaptive_test PRIVATE ../routing/cabling.cpp ../routing/checker.cpp ../proof/slow_proof.cpp)
set_source_files_properties(slow_groups.cpp ../proof/slow_proof.cpp PROPERTIES COMPILE_OPTIONS -O1)

set(engine_dir ${CMAKE_CURRENT_BINARY_DIR}/engines)
target_compile_definitions(adaptive_test PRIVATE WEFT_TEST_ENGINE_DIR="${engine_dir}")
add_library(test_engine_grouping MODULE grouping_engine.c)
target_link_libraries(test_engine_grouping PRIVATE weft_abi)
set_target_properties(test_engine_grouping PROPERTIES
    PREFIX "" OUTPUT_NAME grouping LIBRARY_OUTPUT_DIRECTORY ${engine_dir})
add_dependencies(adaptive_test weft_plugins test_engine_grouping)
