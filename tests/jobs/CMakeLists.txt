weft_test(jobs USES weft_lab weft_control weft_offline weft_recording PkgConfig::yaml)
