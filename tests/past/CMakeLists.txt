weft_test(past USES weft_lab weft_control weft_recording)
target_compile_definitions(past_test PRIVATE WEFT_PAST_SOURCE="${PROJECT_SOURCE_DIR}")
