# bash-completion loads the file that has the program's name.
foreach(program weftd weftctl weft-sim)
    install(FILES weft.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ${program})
endforeach()
