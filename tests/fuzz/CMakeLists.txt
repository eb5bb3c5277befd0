set(tested weft_config weft_dump weft_lab weft_engine_file weft_engine_torus-2QoS)
weft_test(fuzz USES ${tested})

if(WEFT_FUZZ)
    add_executable(fuzzer entry.cpp mads.cpp targets.cpp)
    set_target_properties(fuzzer PROPERTIES OUTPUT_NAME weft-fuzz RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    target_link_libraries(fuzzer PRIVATE ${tested})
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
