"""Read: repair each input and summarise its symbols, or find that in the cache."""
