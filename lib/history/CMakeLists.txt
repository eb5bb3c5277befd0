weft_library(history . USES weft_manager PRIVATE weft_compression SQLiteCpp)
