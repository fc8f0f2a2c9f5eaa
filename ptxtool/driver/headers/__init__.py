"""Where a source's headers are, and their precompiled form."""
