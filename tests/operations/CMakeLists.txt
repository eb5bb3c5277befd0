weft_test(operations USES weft_lab weft_control weft_capture)
