"""The clang flags that some repairs depend on, and the marks by which they know such an object.

Stored objects carry these marks, so they never change their meaning.
"""

# For by_value.py.
OBJECTS_IN_PLACE = "ptxtool-objects-in-place"
CXX_FLAGS = [
    "-Xclang=-disable-llvm-passes",
    "-Xclang=-fpass-by-value-is-noalias",
    "-Xclang=-default-function-attr",
    f"-Xclang={OBJECTS_IN_PLACE}",
]

# For host_layout.py.
SHARED_TYPES, SHARED_TYPES_ONLY = "ptxtool-shared-types", "ptxtool-shared-types-only"


def type_flags(debug_info: str) -> list[str]:
    if debug_info == "full":
        return ["-Xclang=-dwarf-debug-flags", f"-Xclang={SHARED_TYPES}"]
    return [
        "-Xclang=-dwarf-debug-flags",
        f"-Xclang={SHARED_TYPES_ONLY}",
        "-Xclang=-debug-info-kind=limited",
        "-Xclang=-fexperimental-assignment-tracking=disabled",
    ]
