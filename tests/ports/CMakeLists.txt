weft_test(ports USES weft_lab weft_control)
