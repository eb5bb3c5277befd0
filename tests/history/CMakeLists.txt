weft_add_subfolders()
weft_test(history USES weft_recording weft_control SQLiteCpp)
