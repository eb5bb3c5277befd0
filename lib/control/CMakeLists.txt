weft_library(control . USES weft_manager nlohmann_json::nlohmann_json PRIVATE weft_capture weft_web)
