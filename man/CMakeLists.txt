find_program(HELP2MAN help2man REQUIRED)

# Flags and commands come from the program's --help, and the other sections from PROGRAM.h2m.
function(weft_man_page program section)
    set(page ${CMAKE_CURRENT_BINARY_DIR}/${program}.${section})
    add_custom_command(OUTPUT ${page}
        COMMAND ${HELP2MAN} --no-info --section=${section} --manual=Weft "--source=Weft ${PROJECT_VERSION}"
            --version-string=${PROJECT_VERSION} --include=${program}.h2m --output=${page}
            "--help-option='$<TARGET_FILE:${program}>'" ./full-help
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        DEPENDS ${program} ${program}.h2m full-help
        VERBATIM)
    add_custom_target(weft_man_${program} ALL DEPENDS ${page})
    install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
endfunction()

weft_man_page(weftd 8)
weft_man_page(weftctl 8)
weft_man_page(weft-sim 1)
