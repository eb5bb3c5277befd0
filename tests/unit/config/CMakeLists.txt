weft_test(config USES weft_config weft_yaml)
