"""Answer the questions that follow a build: what a file holds, and whether the tools work."""
