weft_library(servers . USES weft_control Boost::headers PRIVATE weft_web Threads::Threads)
target_compile_definitions(weft_servers PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
