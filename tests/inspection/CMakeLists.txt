weft_test(inspection USES weft_lab)
