"""The clang flags that some repairs depend on, and the marks by which they know such an object.

Stored objects carry these marks, so they never change their meaning.
"""

# Attributes of functions that no optimiser has seen: C's, and C++'s for by_value.py.
AS_WRITTEN, OBJECTS_IN_PLACE = "ptxtool-as-written", "ptxtool-objects-in-place"


def front_end_flags(language: str) -> list[str]:
    flags = ["-Xclang=-disable-llvm-passes", "-Xclang=-default-function-attr"]
    if language == "c":
        return [*flags, f"-Xclang={AS_WRITTEN}"]
    return [*flags, f"-Xclang={OBJECTS_IN_PLACE}", "-Xclang=-fpass-by-value-is-noalias"]


# For host_layout.py.
SHARED_TYPES, SHARED_TYPES_ONLY = "ptxtool-shared-types", "ptxtool-shared-types-only"


def type_flags(*, keep: bool) -> list[str]:
    """`keep` if the types are wanted for a debugger too."""
    mark = SHARED_TYPES if keep else SHARED_TYPES_ONLY
    flags = ["-Xclang=-dwarf-debug-flags", f"-Xclang={mark}", "-Xclang=-debug-info-kind=limited"]
    return flags if keep else [*flags, "-Xclang=-fexperimental-assignment-tracking=disabled"]
