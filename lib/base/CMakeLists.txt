weft_library(base . USES fmt::fmt)
