weft_test(model USES weft_model weft_topology)
