"""Variables, names and what else a module declares."""
