weft_test(plan USES weft_plan weft_topology)
