weft_test(routing USES weft_router weft_sdk weft_quality)
add_dependencies(routing_test weft_plugins)

set(engine_dir ${CMAKE_CURRENT_BINARY_DIR}/engines)
target_compile_definitions(routing_test PRIVATE WEFT_TEST_ENGINE_DIR="${engine_dir}")

function(add_test_engine name)
    add_library(test_engine_${name} MODULE scripted_engine.c)
    target_link_libraries(test_engine_${name} PRIVATE weft_abi)
    target_compile_definitions(test_engine_${name} PRIVATE ${ARGN})
    set_target_properties(test_engine_${name} PROPERTIES
        PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${engine_dir})
    add_dependencies(routing_test test_engine_${name})
endfunction()

add_test_engine(scripted)
add_test_engine(future VERSION=99)
add_test_engine(misnamed ENTRY=another_entry)
