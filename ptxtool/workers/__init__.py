"""Processes to run LLVM and ptxas in, the cores that they may use, and where their time went."""
