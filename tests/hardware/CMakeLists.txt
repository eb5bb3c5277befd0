weft_test(hardware USES weft_lab weft_control weft_capture weft_offline weft_opensm weft_web)
