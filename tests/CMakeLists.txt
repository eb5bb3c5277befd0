find_package(Catch2 REQUIRED)

add_library(weft_catch STATIC support/catch_main.cpp)
weft_headers(weft_catch PUBLIC .)
target_link_libraries(weft_catch PUBLIC Catch2::Catch2)
target_compile_options(weft_catch PRIVATE -O0)
target_compile_definitions(weft_catch PUBLIC
    WEFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" WEFT_PLUGIN_DIR="${WEFT_PLUGIN_BUILD_DIR}")

# weft_test(NAME USES ...): the sources of the current folder as one Catch2 program.
function(weft_test name)
    cmake_parse_arguments(arg "" "" "USES" ${ARGN})
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_executable(${name}_test ${sources})
    set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    target_link_libraries(${name}_test PRIVATE weft_catch ${arg_USES})
    # Catch2's macros are slow to optimise, and the code under test is in the libraries.
    target_compile_options(${name}_test PRIVATE -O0)
    # Cases that repeat one path for many seeds or engines would take minutes under the sanitizers.
    if(WEFT_SANITIZE)
        set(selection "~[long]~[.]")
    endif()
    add_test(NAME ${name} COMMAND ${name}_test ${selection})
endfunction()

weft_add_subfolders()

# Compiled here too, so that it meets the same warnings and linter as the rest.
add_library(weft_example_engine OBJECT ${PROJECT_SOURCE_DIR}/examples/engine/spanning_tree.c)
target_link_libraries(weft_example_engine PRIVATE weft_abi)
