# Writes the units for the weftd in PROGRAMS, as installing does, and has systemd check them.
include(${SOURCE}/systemd/write_units.cmake)
execute_process(
    COMMAND ${ANALYZE} verify ${UNITS}/weftd.service ${UNITS}/weftd@0x0002c90300001234.service
    RESULT_VARIABLE status OUTPUT_VARIABLE complaints ERROR_VARIABLE complaints)
# A misspelt setting does not change the exit status.
if(NOT status EQUAL 0 OR complaints MATCHES "weftd")
    message(FATAL_ERROR "systemd-analyze verify: ${status}\n${complaints}")
endif()
