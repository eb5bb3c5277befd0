weft_test(adaptive_routing USES weft_lab weft_config weft_dry_run)
