weft_test(scenario USES weft_lab)
