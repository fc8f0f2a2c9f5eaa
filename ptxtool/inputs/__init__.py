"""Turn files into device code to link: bitcode, archives and offload containers."""
