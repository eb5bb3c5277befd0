find_package(Threads REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)
# <fmt/core.h> is the light way to fmt::format up to version 10. Later ones keep it there only on request,
# and have moved fmt::join.
if(fmt_VERSION VERSION_GREATER_EQUAL 11)
    target_compile_definitions(fmt::fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
    target_compile_options(fmt::fmt INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-include fmt/ranges.h>")
endif()
find_package(spdlog REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(ibumad REQUIRED IMPORTED_TARGET libibumad)
pkg_check_modules(ibmad REQUIRED IMPORTED_TARGET libibmad)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)
