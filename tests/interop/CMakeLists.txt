# ibsim's preload reads past the end of its buffers, which stops a sanitized program at its first MAD.
if(NOT WEFT_SANITIZE)
    add_test(NAME ibsim COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/ibsim.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weftd)
    add_test(NAME opensm COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/opensm.sh
        ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weftd ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weftctl)
    add_test(NAME standbys COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/standbys.sh
        ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weftd ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weftctl)
    add_test(NAME demo COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/demo.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
    add_test(NAME example_engine
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/example_engine.sh ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} ${CMAKE_C_COMPILER})
    set_tests_properties(ibsim opensm standbys demo example_engine PROPERTIES LABELS interop TIMEOUT 300)
    set_tests_properties(opensm PROPERTIES SKIP_RETURN_CODE 77)
endif()
