"""Debug information."""
