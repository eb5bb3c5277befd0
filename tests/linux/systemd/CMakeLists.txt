add_test(NAME linux_systemd COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/host.sh ${PROJECT_BINARY_DIR} ${CMAKE_COMMAND})
set_tests_properties(linux_systemd PROPERTIES LABELS linux TIMEOUT 600 SKIP_RETURN_CODE 77)
