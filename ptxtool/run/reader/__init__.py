"""Reads PTX text: a module's declarations at once, and a function's statements on demand."""
