weft_library(offline . USES weft_plan nlohmann_json::nlohmann_json PRIVATE weft_access weft_capture)
