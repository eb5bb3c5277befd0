weft_library(state . USES weft_fabric PRIVATE Boost::headers nlohmann_json::nlohmann_json)
