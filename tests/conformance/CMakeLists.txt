add_executable(conformance_test administration_test.cpp peer.cpp smp_test.cpp)
set_target_properties(conformance_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(conformance_test PRIVATE weft_catch weft_umad PkgConfig::ibumad)
target_compile_options(conformance_test PRIVATE -O0)

set(fabric fat-tree:leaves=2,spines=1,hosts=2)
add_test(NAME conformance_preload
    COMMAND weft-sim run ${fabric} --manager-on node0 --on node0 -- sh -c
        "$<TARGET_FILE:weft-sim> stop-manager node0 && WEFT_TEST_DEVICE=sim0 $<TARGET_FILE:conformance_test>")
set_tests_properties(conformance_preload PROPERTIES LABELS interop TIMEOUT 300)

# Sanitizers would only slow the emulated machine down: the same code meets them on the preload.
if(NOT WEFT_SANITIZE)
    add_test(NAME conformance_kernel COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kernel.sh ${PROJECT_BINARY_DIR} ${fabric})
    set_tests_properties(conformance_kernel PROPERTIES LABELS linux TIMEOUT 600 SKIP_RETURN_CODE 77)
endif()
