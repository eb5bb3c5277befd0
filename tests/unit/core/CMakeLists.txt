weft_test(core USES weft_realtime weft_state)
