"""What the host does for a program while its kernels run.

A client on the device and the host take turns at `ports` in memory that both can reach. `clients`
finds those that an image has. `llvm` answers LLVM's GPU libc, and `system` our own library.
"""
