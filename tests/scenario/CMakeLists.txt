weft_test(scenario USES weft_lab weft_config)
