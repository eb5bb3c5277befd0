weft_test(sim USES weft_sim weft_topology)
