weft_library(ports . USES weft_control weft_manager weft_realtime weft_umad)
