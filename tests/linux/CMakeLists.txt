# Tests in an emulated machine, on Debian's kernel. They have the label "linux", and tools/dev linux runs them.
# Sanitizers would only slow that machine down: the same code meets them on the preload.
if(NOT WEFT_SANITIZE)
    weft_add_subfolders()
endif()
