"""Worker processes, their share of the machine, and a record of their time."""
