weft_library(dry_run . USES weft_plan weft_transport PRIVATE weft_access)
