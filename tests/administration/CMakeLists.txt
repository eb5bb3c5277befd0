weft_test(administration USES weft_lab)
