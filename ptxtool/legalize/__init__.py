"""Hazards: IR that LLVM or ptxas would crash on, reject or get wrong.

Each module here knows one kind, and repairs it or says why it cannot. `passes.py` lists them all.
"""
