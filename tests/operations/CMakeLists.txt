weft_test(operations USES weft_lab weft_control weft_capture weft_offline ${CMAKE_DL_LIBS})

add_library(hanging_engine MODULE hanging_engine.c)
target_link_libraries(hanging_engine PRIVATE weft_abi)
add_dependencies(operations_test hanging_engine)
target_compile_definitions(operations_test PRIVATE WEFT_HANGING_ENGINE="$<TARGET_FILE:hanging_engine>")
