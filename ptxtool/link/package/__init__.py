"""Package: join the results into the output, and hold it to its budgets."""
