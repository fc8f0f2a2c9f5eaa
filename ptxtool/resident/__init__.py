"""A helper process that has loaded our modules and LLVM, so that a build does that once.

It does no work itself. For each command it forks a copy, which takes over the caller's arguments,
environment, folder and open files. So no command leaves anything behind for the next.
"""
