"""The compiler's one door to llvmlite (llvm.py) and to the text that LLVM prints (the rest)."""
