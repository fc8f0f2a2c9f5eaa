"""How a repair calls the maths library: as `ptxtool.libm.NAME`, which the link binds to the user's
own NAME if there is one, and otherwise to libdevice."""

LIBM = "ptxtool.libm."
# Not mathematics, but ours give way to the user's in the same manner.
_PRINTING = {"printf": "__ptxtool_plain_printf", "vprintf": "__ptxtool_vprintf"}
_NOT_CS = ("powi", "sincospi")


def library_names(name: str) -> tuple[str, str]:
    """The C library's name, if it has one, and libdevice's."""
    short = name.removeprefix(LIBM)
    if short in _PRINTING:
        return short, _PRINTING[short]
    if short.startswith(_NOT_CS):  # a user's function of this name may do anything
        return "", f"__nv_{short}"
    return short.removeprefix("fast_"), f"__nv_{short}"
