# CPack reads this once for each format. The tarball keeps the configured prefix, and is unpacked in /.
if(CPACK_GENERATOR STREQUAL RPM)
    set(CPACK_INSTALL_PREFIX /usr)
else()
    set(CPACK_INCLUDE_TOPLEVEL_DIRECTORY OFF)
endif()
