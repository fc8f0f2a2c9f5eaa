"""How a repair calls the maths library: as `ptxtool.libm.NAME`, which the link binds to the user's
own NAME if there is one, and otherwise to libdevice."""

LIBM = "ptxtool.libm."


def library_names(name: str) -> tuple[str, str]:
    """The C library's name, and libdevice's."""
    short = name.removeprefix(LIBM)
    return short.removeprefix("fast_"), f"__nv_{short}"
