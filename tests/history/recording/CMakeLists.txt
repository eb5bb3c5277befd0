weft_library(recording . USES weft_history weft_lab)
