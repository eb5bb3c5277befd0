weft_test(scenario USES weft_lab weft_config weft_dry_run weft_offline)
