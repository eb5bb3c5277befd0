weft_add_subfolders()

weft_library(daemon .
    USES weft_config weft_control weft_manager weft_realtime
    PRIVATE weft_capture weft_dry_run weft_history weft_logging weft_ports weft_servers weft_sim weft_topology
        PkgConfig::systemd)
target_compile_definitions(weft_daemon PUBLIC WEFT_VERSION="${PROJECT_VERSION}")

add_executable(weftd main.cpp)
target_link_libraries(weftd PRIVATE weft_daemon)
install(TARGETS weftd)
