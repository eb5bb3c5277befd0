weft_library(mad . USES weft_base PkgConfig::ibmad PRIVATE PkgConfig::ibumad)
