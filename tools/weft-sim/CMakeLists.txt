add_subdirectory(preload)

weft_library(simulation . USES weft_cli weft_realtime weft_sim PRIVATE weft_topology ${CMAKE_DL_LIBS})
target_compile_definitions(weft_simulation PRIVATE
    WEFT_PRELOAD_FROM_BIN="${WEFT_PLUGINS_FROM_BIN}/sim/libweft-sim.so")

add_executable(weft-sim main.cpp)
target_link_libraries(weft-sim PRIVATE weft_simulation)
target_compile_definitions(weft-sim PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
add_dependencies(weft-sim weft_preload)
install(TARGETS weft-sim)
