install(PROGRAMS epilog gate prolog tell DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/weft/slurm)
