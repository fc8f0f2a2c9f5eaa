"""ptxtool-nvcc: what nvcc's command line asks for, phase by phase."""
