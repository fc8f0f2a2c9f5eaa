"""PTX text: cut it into statements, rename in it, and join modules."""
