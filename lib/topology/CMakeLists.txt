weft_library(topology . USES weft_model nlohmann_json::nlohmann_json PRIVATE Boost::boost weft_yaml)
