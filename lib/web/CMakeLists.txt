weft_library(web . USES weft_manager nlohmann_json::nlohmann_json PRIVATE weft_reports weft_algo_dragonfly weft_algo_grid weft_algo_tree)

# The page is bundled while configuring, so that the linter finds every source without a build.
find_program(ESBUILD esbuild REQUIRED)
find_path(WEFT_NODE_MODULES d3-scale/package.json PATHS /usr/share/nodejs REQUIRED DOC "Holds the modules of D3")
set(sources ${PROJECT_SOURCE_DIR}/web)
file(GLOB page_sources CONFIGURE_DEPENDS ${sources}/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_sources})
execute_process(
    COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${WEFT_NODE_MODULES}
        ${ESBUILD} ${sources}/main.js --bundle --minify --log-level=warning
    OUTPUT_VARIABLE script COMMAND_ERROR_IS_FATAL ANY)
file(READ ${sources}/d3-licence.txt licence)
file(READ ${sources}/page.html markup)
file(READ ${sources}/page.css style)
configure_file(assets.cpp.in assets.cpp @ONLY)
target_sources(weft_web PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/assets.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
install(FILES ${sources}/d3-licence.txt ${PROJECT_SOURCE_DIR}/etc/weft-alerts.yaml
    ${PROJECT_SOURCE_DIR}/etc/weft-dashboard.json TYPE DOC)
