"""LLVM IR: the door to llvmlite (llvm.py), and a small typed model over the text that it prints.

A module keeps each global as text. Its signature, instructions and metadata are parsed only when
they are asked for, and print as they were read. No other package looks into the text.
"""
