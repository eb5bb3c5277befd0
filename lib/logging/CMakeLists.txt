weft_library(logging . USES weft_config weft_events PRIVATE spdlog::spdlog PkgConfig::systemd)
