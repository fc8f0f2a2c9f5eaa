"""How a repair calls the maths library: as `ptxtool.libm.NAME`, which the link binds to the user's
own NAME if there is one, and otherwise to libdevice."""

LIBM = "ptxtool.libm."


def library_names(name: str) -> tuple[str, str]:
    """The C library's name, and libdevice's."""
    short = name.removeprefix(LIBM)
    if short == "printf":  # not mathematics, but it gives way to the user's in the same manner
        return short, "__ptxtool_plain_printf"
    return short.removeprefix("fast_"), f"__nv_{short}"
