add_executable(rdma_resolve rdma_resolve.c)
set_target_properties(rdma_resolve PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_definitions(rdma_resolve PRIVATE _GNU_SOURCE)

foreach(scenario ipoib rdma_cm failover)
    add_test(NAME linux_${scenario} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${PROJECT_BINARY_DIR} ${scenario})
    set_tests_properties(linux_${scenario} PROPERTIES LABELS linux TIMEOUT 900 SKIP_RETURN_CODE 77)
endforeach()
