# Copies the units to the folder UNITS, for a weftd that is in the folder PROGRAMS.
foreach(unit weftd.service weftd@.service)
    file(READ ${CMAKE_CURRENT_LIST_DIR}/${unit} text)
    string(REPLACE "ExecStart=/usr/bin/weftd" "ExecStart=\"${PROGRAMS}/weftd\"" text "${text}")
    file(WRITE ${UNITS}/${unit} "${text}")
endforeach()
