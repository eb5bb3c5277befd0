weft_test(clients USES weft_lab)
