weft_test(policy USES weft_config weft_plan weft_topology)
