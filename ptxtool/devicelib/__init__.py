"""The device headers and libraries: what a program may assume is there."""
