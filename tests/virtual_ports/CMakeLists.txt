weft_test(virtual_ports USES weft_lab weft_config weft_control)
