"""What a GPU and the emulator have in common: an image, a launch and printf."""
