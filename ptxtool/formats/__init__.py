"""Files as bytes and text: archives, containers, fatbins, ELF, cubins and PTX."""
