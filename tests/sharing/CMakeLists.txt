weft_test(sharing USES weft_lab weft_control Boost::headers)
