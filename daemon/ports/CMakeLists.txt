weft_library(ports . USES weft_manager weft_realtime weft_umad)
