weft_test(topology USES weft_topology)
