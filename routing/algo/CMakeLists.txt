weft_add_subfolders()
