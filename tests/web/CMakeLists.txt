# Debian's Selenium is for Debian's Python, which need not be the first on the PATH.
find_program(WEFT_PYTHON python3 HINTS /usr/bin REQUIRED)

set(names listener metrics ufm)
# The sanitizers see nothing of a browser.
if(NOT WEFT_SANITIZE)
    list(APPEND names page page_faults page_history page_screens incident)
endif()
foreach(name IN LISTS names)
    add_test(NAME web_${name} COMMAND ${WEFT_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
    set_tests_properties(web_${name} PROPERTIES TIMEOUT 300 ENVIRONMENT WEFT_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endforeach()
