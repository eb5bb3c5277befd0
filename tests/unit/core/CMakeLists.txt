weft_test(core USES weft_state)
