weft_test(config USES weft_config)
