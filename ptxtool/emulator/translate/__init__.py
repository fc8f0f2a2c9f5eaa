"""Turns one PTX function into LLVM IR for the host."""
