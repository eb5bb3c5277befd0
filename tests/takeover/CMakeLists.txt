weft_test(takeover USES weft_lab)
