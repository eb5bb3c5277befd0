foreach(name umad engine)
    add_library(stand_in_${name} MODULE stand_ins/${name}.c)
    target_compile_options(stand_in_${name} PRIVATE -Wno-unused-parameter)
endforeach()
target_include_directories(stand_in_umad PRIVATE ${ibumad_INCLUDE_DIRS})
target_link_libraries(stand_in_engine PRIVATE weft_abi)
set_target_properties(stand_in_engine PROPERTIES PREFIX "" OUTPUT_NAME useless)

weft_test(service USES weft_control weft_lab weft_logging weft_realtime weft_servers)
add_dependencies(service_test weftd weftctl weft_plugins stand_in_umad stand_in_engine)
target_compile_definitions(service_test PRIVATE
    WEFT_DAEMON="$<TARGET_FILE:weftd>" WEFT_CTL="$<TARGET_FILE:weftctl>"
    WEFT_STAND_IN_UMAD="$<TARGET_FILE:stand_in_umad>" WEFT_STAND_IN_ENGINE="$<TARGET_FILE:stand_in_engine>")

add_test(NAME local_ports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/local_ports.sh ${PROJECT_BINARY_DIR})
set_tests_properties(local_ports PROPERTIES LABELS interop TIMEOUT 600)

find_program(SYSTEMD_ANALYZE systemd-analyze)
if(SYSTEMD_ANALYZE)
    add_test(NAME units COMMAND ${CMAKE_COMMAND}
        -DANALYZE=${SYSTEMD_ANALYZE} -DSOURCE=${PROJECT_SOURCE_DIR} -DPROGRAMS=$<TARGET_FILE_DIR:weftd>
        -DUNITS=${CMAKE_CURRENT_BINARY_DIR}/units -P ${CMAKE_CURRENT_SOURCE_DIR}/verify_units.cmake)
else()
    message(WARNING "systemd-analyze is missing, so the units are not tested")
endif()
