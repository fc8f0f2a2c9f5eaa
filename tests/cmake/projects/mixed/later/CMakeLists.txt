target_sources(numbers PRIVATE from_sibling.c)
