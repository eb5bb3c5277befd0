# weft_bench_program(NAME SOURCE LIBRARY...)
function(weft_bench_program name source)
    add_executable(${name} ${source})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

weft_bench_program(weft-bench-simulated simulated.cpp weft_lab)
weft_bench_program(weft-soak soak.cpp weft_lab)
weft_bench_program(weft-path-storm path_storm.c PkgConfig::ibmad PkgConfig::ibumad)
weft_bench_program(weft-path-watch path_watch.c PkgConfig::ibmad PkgConfig::ibumad)

add_library(weft_meter MODULE meter.c)
set_target_properties(weft_meter PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(weft_meter PRIVATE PkgConfig::ibumad ${CMAKE_DL_LIBS})

add_test(NAME soak COMMAND weft-soak 4)
