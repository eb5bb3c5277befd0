weft_library(control . USES weft_plan weft_transport nlohmann_json::nlohmann_json)
