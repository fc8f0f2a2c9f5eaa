"""Errors, files, processes, the cache and graphs: what knows nothing of GPUs."""
