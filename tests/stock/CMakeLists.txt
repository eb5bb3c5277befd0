foreach(name weft_sim)
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${PROJECT_BINARY_DIR})
    set_tests_properties(${name} PROPERTIES LABELS interop TIMEOUT 600 SKIP_RETURN_CODE 77)
endforeach()
