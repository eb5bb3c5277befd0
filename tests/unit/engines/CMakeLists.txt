weft_test(engines USES weft_bound weft_router weft_plan weft_quality weft_sdk weft_topology TBB::tbb)
add_dependencies(engines_test weft_plugins)

add_test(NAME route_command COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/route_command.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weftctl)
