# The build tree has the layout of an installation, so programs find their plugins the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(WEFT_PLUGIN_INSTALL_DIR ${CMAKE_INSTALL_LIBDIR}/weft)
file(RELATIVE_PATH WEFT_PLUGINS_FROM_BIN ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/weft)
cmake_path(SET WEFT_PLUGIN_BUILD_DIR NORMALIZE ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${WEFT_PLUGINS_FROM_BIN})

# weft_library(NAME FOLDER [USES ...] [PRIVATE ...]): the sources of one folder as the static library weft_NAME.
function(weft_library name folder)
    cmake_parse_arguments(arg "" "" "USES;PRIVATE" ${ARGN})
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/(main|plugin)\\.cpp$")
    add_library(weft_${name} STATIC ${sources})
    target_include_directories(weft_${name} PUBLIC ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR})
    target_link_libraries(weft_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
endfunction()

# weft_plugin(NAME [USES ...]): the current folder as the engine NAME.so. Its plugin.cpp holds the entry point;
# any other sources become the library weft_engine_NAME, which other engines may use.
function(weft_plugin name)
    cmake_parse_arguments(arg "" "" "USES" ${ARGN})
    add_library(weft_plugin_${name} MODULE plugin.cpp)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    list(LENGTH sources count)
    if(count GREATER 1)
        weft_library(engine_${name} . USES weft_graph ${arg_USES})
        target_link_libraries(weft_plugin_${name} PRIVATE weft_engine_${name})
    endif()
    target_link_libraries(weft_plugin_${name} PRIVATE weft_graph ${arg_USES})
    set_target_properties(weft_plugin_${name} PROPERTIES
        PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${WEFT_PLUGIN_BUILD_DIR})
    add_dependencies(weft_plugins weft_plugin_${name})
    install(TARGETS weft_plugin_${name} LIBRARY DESTINATION ${WEFT_PLUGIN_INSTALL_DIR})
endfunction()

function(weft_add_subfolders)
    file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
    foreach(list IN LISTS lists)
        cmake_path(GET list PARENT_PATH folder)
        add_subdirectory(${folder})
    endforeach()
endfunction()
