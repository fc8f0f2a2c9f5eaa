"""Find and drive the programs underneath: clang, ptxas, nvlink and fatbinary."""
