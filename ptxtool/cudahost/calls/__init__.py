"""The calls that the stand-ins serve, a module for each subject. `table` has the notation."""


def register() -> None:
    from ptxtool.cudahost.calls import (  # noqa: F401
        contexts,
        copies,
        devices,
        errors,
        kernels,
        launches,
        memory,
        modules,
        streams,
    )
