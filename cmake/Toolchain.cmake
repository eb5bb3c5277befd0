if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
# The assertions state invariants, and every instrumented build checks them.
if(WEFT_SANITIZE OR WEFT_SANITIZE_THREADS OR WEFT_FUZZ)
    string(REPLACE "-DNDEBUG" "" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
endif()

# Most of a source's cost, to the compiler and to clang-tidy, is in library headers, so a folder is one unit.
option(CMAKE_UNITY_BUILD "Compile the sources of each folder together" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# GCC takes an included source for a header.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(WEFT_WERROR)
    add_compile_options(-Werror)
endif()

if(WEFT_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()

if(WEFT_SANITIZE OR WEFT_FUZZ)
    add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_compile_definitions(_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=address,undefined)
    # Clang 14 cannot assemble a coroutine with this check.
    add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-fno-sanitize=function>)
endif()

# The routing code gains from inlining and vectors; the rest would only take longer to build.
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT (WEFT_SANITIZE OR WEFT_SANITIZE_THREADS OR WEFT_FUZZ))
    set(WEFT_HOT_CODE -O3)
endif()

# Instrumented templates are very slow to optimise, so only the folders where the tests spend their time ask for it.
if(WEFT_SANITIZE AND NOT WEFT_FUZZ)
    add_compile_options(-O0)
    set(WEFT_HOT_CODE -O1)
endif()

if(WEFT_SANITIZE_THREADS)
    add_compile_options(-O0 -g1 -fsanitize=thread $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
    add_link_options(-fsanitize=thread)
endif()

find_program(CCACHE ccache)
if(CCACHE)
    set(CMAKE_C_COMPILER_LAUNCHER ${CCACHE})
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()
