weft_test(job_routing USES weft_plan weft_topology)
add_dependencies(job_routing_test weft_plugins)
target_sources(job_routing_test PRIVATE ../routing/checker.cpp)
set_source_files_properties(job_site.cpp ../routing/checker.cpp PROPERTIES COMPILE_OPTIONS -O1)
# It replaces operator new, as the sanitizers do.
if(NOT WEFT_SANITIZE)
    target_sources(job_routing_test PRIVATE work/many_rings.cpp)
endif()
