weft_library(state . USES weft_events weft_policy PRIVATE Boost::headers nlohmann_json::nlohmann_json PkgConfig::sodium)
