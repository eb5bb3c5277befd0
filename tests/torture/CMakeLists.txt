add_executable(torture batch.cpp faults.cpp judge.cpp main.cpp order_breaker.cpp orders.cpp schedule.cpp setting.cpp
    site.cpp spreading.cpp stillness.cpp tenants.cpp)
set_target_properties(torture PROPERTIES OUTPUT_NAME weft-torture
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
weft_headers(torture PRIVATE .)
target_link_libraries(torture PRIVATE weft_lab)

# A schedule takes fifty times as long under the sanitizers.
if(WEFT_SANITIZE)
    add_test(NAME torture COMMAND torture 1 14)
    add_test(NAME torture_features COMMAND torture 126 131)
    return()
endif()

add_test(NAME torture COMMAND torture 1 300)
# Running hosts join while there are no routes, and a master steps down with hosts still to tell.
set(seeds 821 1854)
# A routing is made while the only host of a switch is silent, and that host's traffic must not close a credit loop.
list(APPEND seeds 1572 1796 2453)
# Another master activates a host between our reading it and our setting its SM LID.
list(APPEND seeds 3152 3725)
# A cable is back when a master starts, and rebalancing is asked for in the middle of a sweep.
list(APPEND seeds 1348 1500)
# A drain gives way at a takeover, and is tried again at once.
list(APPEND seeds 3156)
# A host loses its link at the first Set that takes OOOSLMask back, and a switch has kept old adaptive entries.
list(APPEND seeds 6090 5479)
# A stray master gives a running host another LID, and leaves the routes of the old one among its own.
list(APPEND seeds 5616)
# A LID has moved to another host before a takeover, and its old port must not count as a lost cable.
list(APPEND seeds 20619)
foreach(seed IN LISTS seeds)
    add_test(NAME torture_${seed} COMMAND torture ${seed})
endforeach()
# A switch forgets every Set while it is taken off adaptive routing.
add_test(NAME torture_662 COMMAND torture --virtual-ports --adaptive-routing 662)
# A reload has a contrary adapter tried again, on switches that adapt.
add_test(NAME torture_634 COMMAND torture --virtual-ports --adaptive-routing 634)
# A part of the fabric returns with the route to a host that a virtual port has left, and that host is slow to answer.
# In 17, the routes of running virtual ports cross a silent switch at a takeover.
set(seeds 7518 7652 7716 17)
# A switch has kept old routes in the LFT that comes into force as it enters or leaves adaptive routing.
list(APPEND seeds 7437 7600)
# A switch returns whose only host is silent and has virtual ports.
list(APPEND seeds 7662)
# A running virtual port joins a partition, and its adapter keeps no P_Key that it is sent.
list(APPEND seeds 30042 31060)
# A second master sets the OOOSLMask of a host that the first has already asked.
list(APPEND seeds 30715)
# Routes that are displaced beside a drain go home when another cable returns.
list(APPEND seeds 30125 31330)
foreach(seed IN LISTS seeds)
    add_test(NAME torture_${seed} COMMAND torture --virtual-ports --adaptive-routing --jobs ${seed})
endforeach()
# The master of a standby hands over in a merge, and still outranks that standby.
add_test(NAME torture_1514 COMMAND torture --plain 1514)
# The checks must be able to fail.
foreach(symptom IN ITEMS circulates credit)
    add_test(NAME torture_sees_${symptom} COMMAND torture --break-order 1 40)
    set_tests_properties(torture_sees_${symptom} PROPERTIES PASS_REGULAR_EXPRESSION "after a Set[^\n]*${symptom}")
endforeach()
