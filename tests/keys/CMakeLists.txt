weft_test(keys USES weft_lab weft_config weft_control)
