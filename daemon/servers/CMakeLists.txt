weft_library(servers . USES weft_control weft_credentials Boost::headers PRIVATE weft_web OpenSSL::SSL Threads::Threads)
target_compile_definitions(weft_servers PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
