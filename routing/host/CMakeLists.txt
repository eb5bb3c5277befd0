weft_library(router . USES weft_abi weft_base weft_proof PRIVATE weft_repair TBB::tbb ${CMAKE_DL_LIBS})
target_compile_definitions(weft_router PRIVATE WEFT_PLUGINS_FROM_BIN="${WEFT_PLUGINS_FROM_BIN}")
