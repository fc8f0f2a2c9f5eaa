"""From a call in Python to a launch: the kernel by its source name, and its arguments."""
