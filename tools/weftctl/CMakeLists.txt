weft_library(ctl . USES weft_cli weft_config weft_control weft_offline PRIVATE weft_capture weft_credentials weft_graph weft_quality weft_web)

add_executable(weftctl main.cpp)
target_link_libraries(weftctl PRIVATE weft_ctl)
target_compile_definitions(weftctl PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
install(TARGETS weftctl)
