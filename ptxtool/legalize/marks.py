"""The clang flags that some repairs depend on, and the marks by which they know such an object.

Stored objects carry these marks, so they never change their meaning.
"""

# Attributes of functions that no optimiser has seen: C's, and C++'s for by_value.py.
AS_WRITTEN, OBJECTS_IN_PLACE = "ptxtool-as-written", "ptxtool-objects-in-place"
WAY_OUT = (
    "clang does this unless it has the flags that 'ptxtool config --compile-flags c++' prints"
    " (in an offload build, --offload-cuda-flags or --offload-openmp-flags); compile it with those"
)


def _for_the_front_end(language: str) -> list[str]:
    words = ["-disable-llvm-passes", "-default-function-attr"]
    return words + (
        [AS_WRITTEN] if language == "c" else [OBJECTS_IN_PLACE, "-fpass-by-value-is-noalias"]
    )


def front_end_flags(language: str) -> list[str]:
    return [f"-Xclang={word}" for word in _for_the_front_end(language)]


def offload_flags() -> list[str]:
    """The host's side has to be optimised. -Xarch_device passes no -Xclang on, but -Wp also hands
    its words to the front end."""
    return ["-Xarch_device", ",".join(["-Wp", *_for_the_front_end("c++")])]


# For host_layout.py.
SHARED_TYPES, SHARED_TYPES_ONLY = "ptxtool-shared-types", "ptxtool-shared-types-only"


def type_flags(*, keep: bool) -> list[str]:
    """`keep` if the types are wanted for a debugger too."""
    mark = SHARED_TYPES if keep else SHARED_TYPES_ONLY
    flags = ["-Xclang=-dwarf-debug-flags", f"-Xclang={mark}", "-Xclang=-debug-info-kind=limited"]
    return flags if keep else [*flags, "-Xclang=-fexperimental-assignment-tracking=disabled"]
