cmake_minimum_required(VERSION 3.22)
project(weft VERSION 0.1.0 DESCRIPTION "An InfiniBand subnet manager" LANGUAGES C CXX)

option(WEFT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(WEFT_FUZZ "Build the libFuzzer program, with the sanitizers; needs clang" OFF)
option(WEFT_WERROR "Treat compiler warnings as errors" OFF)
option(BUILD_TESTING "Build the tests" ON)

include(GNUInstallDirs)
include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(lib)
add_subdirectory(routing)
add_subdirectory(plugins)
add_subdirectory(daemon)
add_subdirectory(tools)
add_subdirectory(systemd)

install(FILES README.md LICENSE etc/weft.yaml TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
