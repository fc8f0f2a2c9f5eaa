"""Split: divide the program into partitions, and write a recipe for each."""
