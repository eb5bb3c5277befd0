weft_library(reports . USES weft_history weft_manager nlohmann_json::nlohmann_json PRIVATE weft_bound weft_topology)
