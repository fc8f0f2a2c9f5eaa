int from_sibling(void) { return 5; }
