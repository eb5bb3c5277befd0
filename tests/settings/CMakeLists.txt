weft_test(settings USES weft_lab weft_config)
