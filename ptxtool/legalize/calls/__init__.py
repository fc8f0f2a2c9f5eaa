"""Arguments, results and prototypes."""
