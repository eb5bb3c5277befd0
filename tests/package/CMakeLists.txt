# Each builds the programs afresh, so the sanitizers would add nothing.
if(NOT WEFT_SANITIZE AND NOT WEFT_FUZZ)
    foreach(name deb clone)
        add_test(NAME package_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh)
        set_tests_properties(package_${name} PROPERTIES LABELS slow TIMEOUT 1800 COST 100 SKIP_RETURN_CODE 77)
    endforeach()
endif()
