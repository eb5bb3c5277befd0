add_executable(torture main.cpp schedule.cpp)
set_target_properties(torture PROPERTIES OUTPUT_NAME weft-torture RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
weft_headers(torture PRIVATE .)
target_link_libraries(torture PRIVATE weft_lab)

add_test(NAME torture COMMAND torture 1 130)
# A late Set undoes a newer one in a multicast table.
add_test(NAME torture_late_set COMMAND torture 1440 1440)
# Switches that run a routing on two VLs join one that needs no maps.
add_test(NAME torture_merged_lanes COMMAND torture 6902 6902)
add_test(NAME torture_sick_switch COMMAND torture --sick-switch 1 13)
# The checks must be able to fail.
foreach(symptom IN ITEMS circulates credit)
    add_test(NAME torture_sees_${symptom} COMMAND torture --break-order 1 40)
    set_tests_properties(torture_sees_${symptom} PROPERTIES PASS_REGULAR_EXPRESSION "after a Set[^\n]*${symptom}")
endforeach()
