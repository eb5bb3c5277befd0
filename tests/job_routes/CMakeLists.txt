weft_test(job_routes USES weft_lab)
add_subdirectory(figures)
