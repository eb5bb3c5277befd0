add_executable(job_figures main.cpp ../../unit/job_routing/job_site.cpp ../../unit/routing/checker.cpp)
set_target_properties(job_figures PROPERTIES OUTPUT_NAME weft-job-figures EXCLUDE_FROM_ALL ON
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
weft_headers(job_figures PRIVATE ../../unit)
target_compile_definitions(job_figures PRIVATE WEFT_PLUGIN_DIR="${WEFT_PLUGIN_BUILD_DIR}")
target_link_libraries(job_figures PRIVATE weft_plan weft_topology)
add_dependencies(job_figures weft_plugins)
