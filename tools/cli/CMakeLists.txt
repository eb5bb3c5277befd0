weft_library(cli . USES weft_base CLI11::CLI11)
