weft_library(control . USES weft_reports PRIVATE weft_capture weft_web)
