add_executable(conformance_test conformance_test.cpp peer.cpp)
set_target_properties(conformance_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(conformance_test PRIVATE weft_catch weft_sim weft_umad PkgConfig::ibumad)
target_compile_options(conformance_test PRIVATE -O0)

add_test(NAME conformance_preload
    COMMAND weft-sim run fat-tree:leaves=1,spines=0 --
        env WEFT_TEST_DEVICE=sim0 WEFT_TEST_GID_INDEX=0 $<TARGET_FILE:conformance_test>)
set_tests_properties(conformance_preload PROPERTIES LABELS interop TIMEOUT 300)

# Sanitizers would only slow the emulated machine down: the same code meets them on the preload.
if(NOT WEFT_SANITIZE)
    add_test(NAME conformance_kernel COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kernel.sh ${PROJECT_BINARY_DIR})
    set_tests_properties(conformance_kernel PROPERTIES LABELS slow TIMEOUT 600 SKIP_RETURN_CODE 77)
endif()
