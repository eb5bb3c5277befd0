set(WEFT_UNIT_DIR lib/systemd/system CACHE STRING "Where the systemd units are installed")

# `cmake --install --prefix` may still move weftd, so the units are written while installing.
set(units ${CMAKE_CURRENT_BINARY_DIR}/units)
install(CODE "
    set(UNITS \"${units}\")
    set(PROGRAMS \"${CMAKE_INSTALL_BINDIR}\")
    get_filename_component(prefix \"\${CMAKE_INSTALL_PREFIX}/\" ABSOLUTE)
    cmake_path(ABSOLUTE_PATH PROGRAMS BASE_DIRECTORY \"\${prefix}\")
    include(\"${CMAKE_CURRENT_SOURCE_DIR}/write_units.cmake\")")
install(FILES ${units}/weftd.service ${units}/weftd@.service DESTINATION ${WEFT_UNIT_DIR})
